/* Gathers the variables of the code under test in one section, which support.hpp restores between tests. */
SECTIONS {
  .data.rel.ro : { *(.data.rel.ro .data.rel.ro.*) }
  .data : { *(.data*.__gcov* .bss.__gcov* .data*.__llvm* .bss.__llvm* .bss.__odr_asan* .data*.LASAN*) }
  utbot_state : { *(.data .data.* .bss .bss.*) }
}
