heddle_layer(text SOURCES arguments.cpp parse.cpp syntax.cpp wording.cpp USES core)
