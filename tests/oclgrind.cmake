# Runs some tests under Oclgrind, which reports races and stray accesses only in its log.
find_program(oclgrind oclgrind)
if(NOT oclgrind)
  if("$ENV{HEDDLE_TEST_REQUIRE}" MATCHES oclgrind)
    message(FATAL_ERROR "Oclgrind is required but not installed")
  endif()
  message("Skipped: Oclgrind is not installed")
  return()
endif()

set(ENV{HEDDLE_TEST_DEVICES} opencl)
set(ENV{HEDDLE_TEST_REQUIRE} opencl)
file(REMOVE ${LOG})
execute_process(COMMAND ${oclgrind} --data-races --log ${LOG} ${PROGRAM} --gtest_filter=${FILTER}
  COMMAND_ERROR_IS_FATAL ANY)
file(READ ${LOG} findings LIMIT 4000)
if(findings)
  message(FATAL_ERROR "Oclgrind found:\n${findings}")
endif()
