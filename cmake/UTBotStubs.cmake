#[=======================================================================[.rst:
UTBotStubs
----------

.. command:: utbot_add_stubs

  Link a test with the real code under test, and with stubs in place of every
  other project library that it links::

    utbot_add_stubs(<test>
                    UNDER_TEST <target or source>...
                    [KEEP <target>...]
                    [REPLACE <target>...]
                    [HEADERS <file>...]
                    [STUBS_DIR <dir>])

  ``UNDER_TEST``
    Targets that stay real. For a source, the other sources of its target are stubbed.
  ``KEEP``
    Further targets that stay real.
  ``REPLACE``
    Targets to stub even though the test does not link them, or they look like a test framework.
  ``HEADERS``
    Headers whose declarations get stubs, in the order in which they must be included.
  ``STUBS_DIR``
    Where stubs are kept. The default is ``tests/stubs`` in the top source folder.

.. variable:: UTBOT_USE_STUBS

  When ``OFF``, tests link the real code. The ``_symbolic`` variables still exist.
#]=======================================================================]

include_guard(GLOBAL)
cmake_policy(PUSH)
cmake_policy(VERSION 3.22...3.31)

option(UTBOT_USE_STUBS "Link stubs into the tests that utbot_add_stubs() names" ON)
include("${CMAKE_CURRENT_LIST_DIR}/UTBotStubsGraph.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/UTBotStubsWiring.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/UTBotTests.cmake")

function(utbot_add_stubs test)
  set(lists UNDER_TEST KEEP REPLACE HEADERS)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" STUBS_DIR "${lists}")
  set(called_from "${CMAKE_CURRENT_LIST_FILE}")
  set(probe "${test}.utbot")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    _utbot_fail("unknown arguments: ${arg_UNPARSED_ARGUMENTS}. The keywords are ${lists};STUBS_DIR.")
  elseif(DEFINED arg_KEYWORDS_MISSING_VALUES)
    _utbot_fail("${arg_KEYWORDS_MISSING_VALUES} needs a value.")
  elseif(NOT DEFINED arg_UNDER_TEST)
    _utbot_fail("UNDER_TEST is required: name the targets or sources that stay real.")
  elseif(TARGET "${probe}")
    _utbot_fail("it was already called for this test. Put all arguments in one call.")
  elseif(NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
    _utbot_fail("the ${CMAKE_GENERATOR} generator writes no compile commands. Use Ninja or Makefiles.")
  elseif(NOT CMAKE_C_COMPILER_LOADED AND NOT CMAKE_CXX_COMPILER_LOADED)
    _utbot_fail("the C language is not enabled here, nor is C++. Add C or CXX to project().")
  elseif(NOT CMAKE_C_COMPILER_LOADED AND DEFINED arg_HEADERS)
    _utbot_fail("HEADERS are stubbed as C, which is not enabled here. Add C to project().")
  endif()
  set(probe_source "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/probe.c")
  if(NOT CMAKE_C_COMPILER_LOADED)
    set_source_files_properties("${probe_source}" PROPERTIES LANGUAGE CXX)
  endif()

  # The probe is an empty source, whose compile command shows the test's flags for C. It is made here,
  # so that it has this folder's flags and sees this folder's imported targets.
  add_library("${probe}" OBJECT EXCLUDE_FROM_ALL "${probe_source}")
  if(NOT DEFINED arg_STUBS_DIR)
    set(arg_STUBS_DIR "${CMAKE_SOURCE_DIR}/tests/stubs")
  endif()
  foreach(keyword IN LISTS lists ITEMS STUBS_DIR)
    set_property(TARGET "${probe}" PROPERTY UTBOT_${keyword} "${arg_${keyword}}")
  endforeach()
  set_target_properties("${probe}" PROPERTIES UTBOT_CALLED_FROM "${called_from}" UNITY_BUILD OFF)
  # CMake does not know the implicit folders if a toolchain file skips its checks of the compiler.
  set_property(TARGET "${probe}" PROPERTY UTBOT_SYSTEM_FOLDERS "${CMAKE_SYSROOT}/usr/include"
    ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES} ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
  if(DEFINED arg_HEADERS)
    # What the test links for real. It is written from here, where its imported targets are visible.
    _utbot_work_folder(folder "${test}")
    file(GENERATE OUTPUT "${folder}/outside.txt" CONTENT
      "$<GENEX_EVAL:$<TARGET_PROPERTY:${probe},UTBOT_OUTSIDE>>\n$<TARGET_PROPERTY:${test},LINK_DIRECTORIES>")
  endif()

  # The link graph is complete only when the top folder has been read to its end.
  cmake_language(EVAL CODE
    "cmake_language(DEFER DIRECTORY [==[${CMAKE_SOURCE_DIR}]==] CALL _utbot_wire [==[${test}]==])")
endfunction()

function(_utbot_fail reason)
  string(REPLACE ";" ", " reason "${reason}")
  message(FATAL_ERROR "utbot_add_stubs(${test}) in ${called_from}: ${reason}")
endfunction()

cmake_policy(POP)
