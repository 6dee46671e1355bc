# find_package(mindcc) defines
#
#   mindcc_add_model(<target> MODEL <file> [NAME <name>] [TARGET <cpu>] [THREADS <n>] [PRECISION <type>]
#                    [SHAPES <input>=<sizes>...] [SIZES <name>=<range>...] [MAX_LENGTH <n>] [STATE <in>=<out>...]
#                    [WEIGHTS built-in|array|separate] [OPERATORS <path>...])
#
# which makes <target> a static library with the model's header. The options are those of `mindcc emit`.
cmake_policy(PUSH)
cmake_policy(VERSION 3.16)

include("${CMAKE_CURRENT_LIST_DIR}/mindccProgram.cmake")
if(NOT _mindcc_version)
  set(mindcc_FOUND FALSE)
  set(mindcc_NOT_FOUND_MESSAGE "The mindcc command does not run. Put it on PATH, or set MINDCC_EXECUTABLE.")
elseif(NOT CMAKE_C_COMPILER_LOADED)
  enable_language(C)
endif()

# Asks the compiler what it builds for. CMAKE_SYSTEM_PROCESSOR is only what a toolchain file cares to say.
function(_mindcc_default_cpu result)
  set(probe "${CMAKE_CURRENT_BINARY_DIR}/mindcc/cpu")
  file(WRITE "${probe}.c" [[
    #if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
    const char cpu[] = "mindcc-cpu:x86-64:";
    #elif defined(__aarch64__)
    const char cpu[] = "mindcc-cpu:aarch64:";
    #elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
    const char cpu[] = "mindcc-cpu:cortex-m4:";
    #elif defined(__wasm32__)
    const char cpu[] = "mindcc-cpu:wasm:";
    #else
    const char cpu[] = "mindcc-cpu:generic:";
    #endif
  ]])
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  try_compile(_mindcc_probed "${probe}" "${probe}.c" COMPILE_DEFINITIONS -fno-lto COPY_FILE "${probe}.a")
  set(found "")
  if(_mindcc_probed)
    file(STRINGS "${probe}.a" found REGEX "mindcc-cpu:")
  endif()
  string(REGEX MATCHALL "mindcc-cpu:[^:]+" found "${found}")
  list(REMOVE_DUPLICATES found)
  list(LENGTH found count)
  # A universal build for macOS has several.
  if(NOT count EQUAL 1)
    set(found generic)
  endif()
  string(REPLACE "mindcc-cpu:" "" found "${found}")
  set(${result} "${found}" PARENT_SCOPE)
endfunction()

# Describes everything that an emitted project depends on, and has CMake run again when a file among that changes.
function(_mindcc_fingerprint result list_of_files arguments)
  get_property(version GLOBAL PROPERTY _mindcc_version)
  set(fingerprint "${version}\n${arguments}\n")
  set(files "")
  if(EXISTS "${list_of_files}")
    file(READ "${list_of_files}" files)
    string(REPLACE "\n" ";" files "${files}")
  endif()
  foreach(file IN LISTS files MINDCC_EXECUTABLE)
    if(EXISTS "${file}")
      file(SHA256 "${file}" digest)
      string(APPEND fingerprint "${digest}\n")
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
    endif()
  endforeach()
  set(${result} "${fingerprint}" PARENT_SCOPE)
endfunction()

# The model is emitted while CMake configures, because it decides which source files there are.
function(mindcc_add_model _mindcc_target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "MODEL;NAME;TARGET;THREADS;PRECISION;MAX_LENGTH;WEIGHTS" "SHAPES;SIZES;STATE;OPERATORS")
  if(DEFINED given_UNPARSED_ARGUMENTS OR DEFINED given_KEYWORDS_MISSING_VALUES OR NOT DEFINED given_MODEL)
    message(FATAL_ERROR "mindcc_add_model(${_mindcc_target}) needs MODEL, and takes NAME, TARGET, THREADS, SHAPES, "
                        "SIZES, MAX_LENGTH, STATE, PRECISION, WEIGHTS and OPERATORS, each with a value. It got: ${ARGN}")
  endif()
  if(NOT DEFINED given_TARGET)
    _mindcc_default_cpu(given_TARGET)
  endif()
  if(CMAKE_C_COMPILER_ID STREQUAL "MSVC" AND NOT given_WEIGHTS STREQUAL "separate")
    set(given_WEIGHTS array)
  endif()

  get_filename_component(model "${given_MODEL}" ABSOLUTE)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/mindcc/models/${_mindcc_target}")
  set(arguments "${model}")
  foreach(option IN ITEMS NAME TARGET THREADS PRECISION MAX_LENGTH WEIGHTS)
    if(DEFINED given_${option})
      string(TOLOWER "--${option}" flag)
      string(REPLACE "_" "-" flag "${flag}")
      list(APPEND arguments "${flag}=${given_${option}}")
    endif()
  endforeach()
  foreach(path IN LISTS given_OPERATORS)
    get_filename_component(path "${path}" ABSOLUTE)
    list(APPEND arguments "--operators=${path}")
  endforeach()
  foreach(shape IN LISTS given_SHAPES)
    list(APPEND arguments "--shape=${shape}")
  endforeach()
  foreach(pair IN LISTS given_STATE)
    list(APPEND arguments "--state=${pair}")
  endforeach()
  foreach(size IN LISTS given_SIZES)
    list(APPEND arguments "--size=${size}")
  endforeach()

  set(earlier "")
  if(EXISTS "${folder}/fingerprint" AND EXISTS "${folder}/source/CMakeLists.txt")
    file(READ "${folder}/fingerprint" earlier)
  endif()
  _mindcc_fingerprint(fingerprint "${folder}/files" "${arguments}")
  if(NOT fingerprint STREQUAL earlier)
    message(STATUS "mindcc: compiling ${given_MODEL} for ${given_TARGET}")
    file(REMOVE "${folder}/fingerprint")
    execute_process(COMMAND "${MINDCC_EXECUTABLE}" emit ${arguments} -o "${folder}/source" --files-read "${folder}/files"
      RESULT_VARIABLE status ERROR_VARIABLE complaint)
    if(NOT status EQUAL 0)
      message(FATAL_ERROR "mindcc_add_model(${_mindcc_target}) failed:\n ${complaint}")
    elseif(NOT complaint STREQUAL "")
      message(WARNING " ${complaint}")
    endif()
    _mindcc_fingerprint(fingerprint "${folder}/files" "${arguments}")
    file(WRITE "${folder}/fingerprint" "${fingerprint}")
  endif()
  add_subdirectory("${folder}/source" "${folder}/build")
endfunction()

cmake_policy(POP)
