# The header-only C runtime and its tests. A compiled model brings a CMake project of its own.
cmake_minimum_required(VERSION 3.16)
project(mindcc_runtime LANGUAGES C)

find_package(Threads REQUIRED)

add_library(mindcc_runtime INTERFACE)
add_library(mindcc::runtime ALIAS mindcc_runtime)
target_include_directories(mindcc_runtime INTERFACE "${PROJECT_SOURCE_DIR}/runtime_c")
target_compile_features(mindcc_runtime INTERFACE c_std_11)
target_link_libraries(mindcc_runtime INTERFACE Threads::Threads m)

if(NOT CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  return()
endif()

include(CheckCSourceRuns)
enable_testing()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)

# Arguments after the source are compiler options.
function(add_runtime_test name source)
  add_executable(${name} "tests/runtime_c/${source}.c")
  target_link_libraries(${name} PRIVATE mindcc::runtime)
  target_compile_options(${name} PRIVATE -Wall -Wextra -pedantic ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

# Tests a vector target if `condition`, a C expression, holds on this processor.
function(add_vector_tests target condition)
  check_c_source_runs("int main(void) { return !(${condition}); }" MINDCC_RUNS_${target})
  if(MINDCC_RUNS_${target})
    foreach(source vectors accuracy)
      add_runtime_test(${source}_${target} ${source} "-DVECTOR_HEADER=\"vec_${target}.h\"" ${ARGN})
    endforeach()
  endif()
endfunction()

add_vector_tests(portable 1)
add_vector_tests(scalar 1)
add_vector_tests(sse2 "__SSE2__")
add_vector_tests(avx2 "__builtin_cpu_supports(\"avx2\") && __builtin_cpu_supports(\"fma\")" -mavx2 -mfma)
add_vector_tests(avx512 "__builtin_cpu_supports(\"avx512f\")" -mavx512f)
add_vector_tests(neon "__aarch64__")
add_vector_tests(wasm "__wasm__" -msimd128)
add_runtime_test(one_thread threads -DMC_MAX_THREADS=1)
add_runtime_test(eight_threads threads -DMC_MAX_THREADS=8)
add_runtime_test(fuzz_npy fuzz_npy)
