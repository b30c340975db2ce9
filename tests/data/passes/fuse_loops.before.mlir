// plan at depth 1: fuses
// void kernel(int *a, int *b, int n) { for (int i = 0; i < n; i++) a[i] = i; for (int i = 0; i < n; i++) b[i] = a[i]; }
module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i32) attributes {accelerator = "neura", graft.pointees = ["i32", "i32", ""]} {
    %0 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    neura.br %0 : i32 to ^bb1
  ^bb1(%1: i32):
    %2 = "neura.icmp"(%1, %arg2) <{cmpType = "slt"}> : (i32, i32) -> i1
    %3 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    neura.cond_br %2 : i1 then to ^bb2 else %3 : i32 to ^bb3
  ^bb2:
    %4 = neura.sext %1 : i32 -> i64
    %5 = "neura.gep"(%arg0, %4) <{operandSegmentSizes = array<i32: 1, 1>}> : (!llvm.ptr, i64) -> !llvm.ptr
    "neura.store"(%1, %5) : (i32, !llvm.ptr) -> ()
    %6 = "neura.add"(%1) {rhs_value = 1 : i32} : (i32) -> i32
    neura.br %6 : i32 to ^bb1
  ^bb3(%7: i32):
    %8 = "neura.icmp"(%7, %arg2) <{cmpType = "slt"}> : (i32, i32) -> i1
    neura.cond_br %8 : i1 then to ^bb4 else to ^bb5
  ^bb4:
    %9 = neura.sext %7 : i32 -> i64
    %10 = "neura.gep"(%arg0, %9) <{operandSegmentSizes = array<i32: 1, 1>}> : (!llvm.ptr, i64) -> !llvm.ptr
    %11 = "neura.load"(%10) : (!llvm.ptr) -> i32
    %12 = neura.sext %7 : i32 -> i64
    %13 = "neura.gep"(%arg1, %12) <{operandSegmentSizes = array<i32: 1, 1>}> : (!llvm.ptr, i64) -> !llvm.ptr
    "neura.store"(%11, %13) : (i32, !llvm.ptr) -> ()
    %14 = "neura.add"(%7) {rhs_value = 1 : i32} : (i32) -> i32
    neura.br %14 : i32 to ^bb3
  ^bb5:
    "neura.return"() : () -> ()
  }
}
