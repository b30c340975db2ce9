// int kernel(int *a, int n) { int s = 0; for (int i = 0; i < n; i++) s = s + a[i] + i; return s; }
module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: i32) -> i32 attributes {accelerator = "neura", graft.pointees = ["i32", ""]} {
    %0 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    neura.br %0, %0 : i32, i32 to ^bb1
  ^bb1(%1: i32, %2: i32):
    %3 = "neura.icmp"(%2, %arg1) <{cmpType = "slt"}> : (i32, i32) -> i1
    neura.cond_br %3 : i1 then to ^bb2 else to ^bb3
  ^bb2:
    %4 = neura.sext %2 : i32 -> i64
    %5 = "neura.gep"(%arg0, %4) <{operandSegmentSizes = array<i32: 1, 1>}> : (!llvm.ptr, i64) -> !llvm.ptr
    %6 = "neura.load"(%5) : (!llvm.ptr) -> i32
    %7 = "neura.add"(%1, %6) : (i32, i32) -> i32
    %8 = "neura.add"(%7, %2) : (i32, i32) -> i32
    %9 = "neura.add"(%2) {rhs_value = 1 : i32} : (i32) -> i32
    neura.br %8, %9 : i32, i32 to ^bb1
  ^bb3:
    "neura.return"(%1) : (i32) -> ()
  }
}
