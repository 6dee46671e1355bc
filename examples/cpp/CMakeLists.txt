# A C++ application, with the weights in a file of their own:
#
#   cmake -S examples/cpp -B build/cpp
#   cmake --build build/cpp
#   build/cpp/reader build/cpp/digits.weights
cmake_minimum_required(VERSION 3.16)
project(reader LANGUAGES CXX)

find_package(Threads REQUIRED)
find_package(mindcc REQUIRED)
mindcc_add_model(digits MODEL ../digits.mindir THREADS 2 WEIGHTS separate)
get_target_property(weights digits MINDCC_WEIGHTS_FILE)
configure_file("${weights}" digits.weights COPYONLY)

add_executable(reader main.cpp)
target_compile_features(reader PRIVATE cxx_std_17)
target_link_libraries(reader PRIVATE digits Threads::Threads)
