# Trains on Fashion-MNIST with no Python at run time. train.c says how to build it.
cmake_minimum_required(VERSION 3.16)
project(fashion_mnist LANGUAGES C)

find_package(mindcc REQUIRED)
find_package(ZLIB REQUIRED)

set(STEP "${CMAKE_BINARY_DIR}/step.mindir" CACHE FILEPATH "What fashion_mnist.py --export has written")
mindcc_add_model(step MODEL "${STEP}" NAME step TARGET native)

add_executable(train train.c)
target_link_libraries(train PRIVATE step ZLIB::ZLIB)
