heddle_layer(ops
  SOURCES filter_plan.cpp gemm_op.cpp host_backend.cpp op.cpp parts.cpp pipeline.cpp
    pipeline_text.cpp reference_filter.cpp reference_gemm.cpp reference_sort.cpp reference_stage.cpp
    reference_vector.cpp sort_op.cpp staging.cpp vector_op.cpp verification.cpp
  USES core)
