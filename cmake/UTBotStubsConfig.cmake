if(CMAKE_VERSION VERSION_LESS 3.22)
  set(UTBotStubs_FOUND FALSE)
  set(UTBotStubs_NOT_FOUND_MESSAGE "UTBotStubs needs CMake 3.22 or later.")
  return()
endif()

# The command that came with this file: from share/cmake, from site-packages, or in a checkout.
find_program(UTBOT_EXECUTABLE understudy
  HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin"
        "${CMAKE_CURRENT_LIST_DIR}/../../../../../../bin"
        "${CMAKE_CURRENT_LIST_DIR}/../.venv/bin"
  NO_CMAKE_FIND_ROOT_PATH
  DOC "The understudy command")
if(NOT UTBOT_EXECUTABLE)
  set(UTBotStubs_FOUND FALSE)
  set(UTBotStubs_NOT_FOUND_MESSAGE
    "The understudy command was not found. Activate its environment, or set UTBOT_EXECUTABLE.")
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/UTBotStubs.cmake")
