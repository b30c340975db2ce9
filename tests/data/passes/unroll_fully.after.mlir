module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i32) attributes {accelerator = "neura", graft.pointees = ["i32", "i32", ""]} {
    "neura.store"(%arg2, %arg0) : (i32, !llvm.ptr) -> ()
    "neura.store_indexed"(%arg2, %arg0) <{operandSegmentSizes = array<i32: 1, 1, 0>}> {operand_2_value = 1 : i32} : (i32, !llvm.ptr) -> ()
    "neura.return"() : () -> ()
  }
}
