module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i32) attributes {accelerator = "neura", graft.pointees = ["i32", "i32", ""]} {
    %0 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    neura.br %0 : i32 to ^bb1
  ^bb1(%1: i32):
    %2 = "neura.icmp"(%1, %arg2) <{cmpType = "slt"}> : (i32, i32) -> i1
    neura.cond_br %2 : i1 then to ^bb2 else to ^bb3
  ^bb2:
    %3 = "neura.gep"(%arg1, %1) <{operandSegmentSizes = array<i32: 1, 1>}> : (!llvm.ptr, i32) -> !llvm.ptr
    %4 = "neura.load"(%3) : (!llvm.ptr) -> i32
    %5 = "neura.add"(%1) {rhs_value = 1 : i32} : (i32) -> i32
    %6 = "neura.load_indexed"(%3) <{operandSegmentSizes = array<i32: 1, 0>}> {operand_1_value = 1 : i32} : (!llvm.ptr) -> i32
    %7 = "neura.load_indexed"(%3) <{operandSegmentSizes = array<i32: 1, 0>}> {operand_1_value = 2 : i32} : (!llvm.ptr) -> i32
    %8 = "neura.mul"(%6, %7) : (i32, i32) -> i32
    %9 = "neura.add"(%4, %8) : (i32, i32) -> i32
    neura.store_indexed %9 to %arg0[%1 : i32] !llvm.ptr : i32
    neura.br %5 : i32 to ^bb1
  ^bb3:
    "neura.return"() : () -> ()
  }
}
