cmake_minimum_required(VERSION 3.22)
project(thermostat C CXX)

add_compile_options(-Wall -Wextra -Werror)

# lib1 talks to the hardware; lib2 holds the logic.
add_library(lib1 STATIC lib1/sensor.c lib1/heater.c)
target_include_directories(lib1 PUBLIC lib1)

add_library(lib2 STATIC lib2/thermostat.c)
target_include_directories(lib2 PUBLIC lib2 PRIVATE lib1)

add_executable(thermostat main.c)
target_link_libraries(thermostat PRIVATE lib2 lib1)

enable_testing()
find_package(GTest REQUIRED)
find_package(UTBotStubs REQUIRED)

add_executable(lib2_test tests/thermostat_test.cpp)
target_link_libraries(lib2_test PRIVATE lib2 lib1 GTest::gtest_main)
utbot_add_stubs(lib2_test UNDER_TEST lib2)
add_test(NAME lib2_test COMMAND lib2_test)

# Builds tests/lib2/thermostat_test.cpp, which `understudy stubs tests lib2/thermostat.c` wrote.
utbot_add_tests()
