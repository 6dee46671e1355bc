# A text generator in C. The Python program fetches distilgpt2, and exports it:
#
#   python examples/gpt2.py build/gpt2
#   mindcc quantize build/gpt2/gpt2.mindir --weights int8
#   cmake -S examples/gpt2_c -B build/gpt2_c -DMODEL=$PWD/build/gpt2/gpt2_int8.mindir
#   cmake --build build/gpt2_c
#   build/gpt2_c/generate build/gpt2/merges.txt "The compiler is"
cmake_minimum_required(VERSION 3.16)
project(generate LANGUAGES C)

set(MODEL "" CACHE FILEPATH "gpt2.mindir, or what `mindcc quantize` has made of it")
find_package(mindcc REQUIRED)
mindcc_add_model(gpt2 MODEL ${MODEL} NAME gpt2 TARGET native)

add_executable(generate generate.c tokenizer.c)
target_compile_options(generate PRIVATE -O2)
target_link_libraries(generate PRIVATE gpt2)
