# Installs a component or all, moves the installation, and builds and runs an example against it.
function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

set(scratch ${build}/tests/package/${example})
if(component)
  set(part --component ${component})
endif()
file(REMOVE_RECURSE ${scratch})
run(${CMAKE_COMMAND} --install ${build} ${part} --prefix ${scratch}/installed OUTPUT_QUIET)
file(RENAME ${scratch}/installed ${scratch}/moved)
run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/${example} -B ${scratch}/build -G ${generator}
    -DCMAKE_CXX_COMPILER=${compiler} -DCMAKE_PREFIX_PATH=${scratch}/moved OUTPUT_QUIET)
run(${CMAKE_COMMAND} --build ${scratch}/build)
run(${scratch}/build/${program})
