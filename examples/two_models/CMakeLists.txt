# A C application with two models:
#
#   cmake -S examples/two_models -B build/two_models
#   cmake --build build/two_models
#   build/two_models/two_models
cmake_minimum_required(VERSION 3.16)
project(two_models LANGUAGES C)

find_package(mindcc REQUIRED)
mindcc_add_model(digits MODEL ../digits.mindir THREADS 2)
mindcc_add_model(smoother MODEL ../smoother.mindir THREADS 1)

add_executable(two_models main.c)
target_link_libraries(two_models PRIVATE digits smoother)
