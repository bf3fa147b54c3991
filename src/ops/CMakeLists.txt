heddle_layer(ops
  SOURCES filter_plan.cpp host_backend.cpp op.cpp pipeline.cpp reference.cpp reference_stage.cpp
  USES core)
