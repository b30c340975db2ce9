// int kernel(const int *p, int n) { int s = 0; for (const int *e = p + (n & 7); p < e; p++) s += *p; return s; }
module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: i32) -> i32 attributes {accelerator = "neura", graft.pointees = ["i32", ""]} {
    %0 = "neura.and"(%arg1) {rhs_value = 7 : i32} : (i32) -> i32
    %1 = neura.sext %0 : i32 -> i64
    %2 = "neura.gep"(%arg0, %1) <{operandSegmentSizes = array<i32: 1, 1>}> : (!llvm.ptr, i64) -> !llvm.ptr
    %3 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    neura.br %3, %arg0 : i32, !llvm.ptr to ^bb1
  ^bb1(%4: i32, %5: !llvm.ptr):
    %6 = "neura.icmp"(%5, %2) <{cmpType = "ult"}> : (!llvm.ptr, !llvm.ptr) -> i1
    neura.cond_br %6 : i1 then to ^bb2 else to ^bb3
  ^bb2:
    %7 = "neura.load"(%5) : (!llvm.ptr) -> i32
    %8 = "neura.add"(%4, %7) : (i32, i32) -> i32
    %9 = "neura.gep"(%5) <{operandSegmentSizes = array<i32: 1, 0>}> {operand_1_value = 1 : i64} : (!llvm.ptr) -> !llvm.ptr
    neura.br %8, %9 : i32, !llvm.ptr to ^bb1
  ^bb3:
    "neura.return"(%4) : (i32) -> ()
  }
}
