# Any version at least as new as the one asked for will do: the interface only grows.
include("${CMAKE_CURRENT_LIST_DIR}/mindccProgram.cmake")
set(PACKAGE_VERSION "${_mindcc_version}")

if(NOT PACKAGE_VERSION VERSION_LESS PACKAGE_FIND_VERSION)
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
endif()
if(PACKAGE_VERSION VERSION_EQUAL PACKAGE_FIND_VERSION)
  set(PACKAGE_VERSION_EXACT TRUE)
endif()
