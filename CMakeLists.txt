cmake_minimum_required(VERSION 3.22)
project(understudy LANGUAGES NONE)

# find_package looks in <prefix>/share/cmake for each <prefix>/bin on PATH.
if(SKBUILD)
  install(DIRECTORY cmake/ DESTINATION "${SKBUILD_DATA_DIR}/share/cmake/UTBotStubs")
else()
  install(DIRECTORY cmake/ DESTINATION share/cmake/UTBotStubs)
endif()

# The copy that `understudy cmake-dir` and scikit-build-core's entry point lead to.
if(SKBUILD_STATE STREQUAL "wheel")
  install(DIRECTORY cmake/ DESTINATION integrations/stubs/cmake)
endif()
