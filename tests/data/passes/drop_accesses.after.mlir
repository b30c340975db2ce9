module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i32) attributes {accelerator = "neura", graft.pointees = ["i32", "i32", ""]} {
    %0 = "neura.add"(%arg2) {rhs_value = 1 : i32} : (i32) -> i32
    "neura.store"(%0, %arg1) : (i32, !llvm.ptr) -> ()
    %1 = "neura.constant"() <{value = 2 : i32}> : () -> i32
    "neura.store"(%1, %arg0) : (i32, !llvm.ptr) -> ()
    "neura.return"() : () -> ()
  }
}
