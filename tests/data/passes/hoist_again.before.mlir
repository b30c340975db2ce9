// plan at depth 1: hoists
// void kernel(int *a, int *b, int n) { for (int i = 0; i < 9; i++) a[i] += b[0]; }
module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i32) attributes {accelerator = "neura", graft.pointees = ["i32", "i32", ""]} {
    %0 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    neura.br %0 : i32 to ^bb1
  ^bb1(%1: i32):
    %2 = "neura.icmp"(%1) <{cmpType = "slt"}> {rhs_value = 9 : i32} : (i32) -> i1
    neura.cond_br %2 : i1 then to ^bb2 else to ^bb3
  ^bb2:
    %3 = "neura.load"(%arg1) : (!llvm.ptr) -> i32
    %4 = neura.sext %1 : i32 -> i64
    %5 = "neura.gep"(%arg0, %4) <{operandSegmentSizes = array<i32: 1, 1>}> : (!llvm.ptr, i64) -> !llvm.ptr
    %6 = "neura.load"(%5) : (!llvm.ptr) -> i32
    %7 = "neura.add"(%6, %3) : (i32, i32) -> i32
    "neura.store"(%7, %5) : (i32, !llvm.ptr) -> ()
    %8 = "neura.add"(%1) {rhs_value = 1 : i32} : (i32) -> i32
    neura.br %8 : i32 to ^bb1
  ^bb3:
    "neura.return"() : () -> ()
  }
}
