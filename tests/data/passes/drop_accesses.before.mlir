// void kernel(int *a, int *b, int n) { a[0] = n; b[0] = a[0] + 1; a[0] = 2; }
module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i32) attributes {accelerator = "neura", graft.pointees = ["i32", "i32", ""]} {
    "neura.store"(%arg2, %arg0) : (i32, !llvm.ptr) -> ()
    %0 = "neura.load"(%arg0) : (!llvm.ptr) -> i32
    %1 = "neura.add"(%0) {rhs_value = 1 : i32} : (i32) -> i32
    "neura.store"(%1, %arg1) : (i32, !llvm.ptr) -> ()
    %2 = "neura.constant"() <{value = 2 : i32}> : () -> i32
    "neura.store"(%2, %arg0) : (i32, !llvm.ptr) -> ()
    "neura.return"() : () -> ()
  }
}
