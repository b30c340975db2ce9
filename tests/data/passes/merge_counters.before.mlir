// void kernel(int *a, int *b, int n) { for (int i = 0, j = 3; i < n; i++, j += 2) a[i] = j; }
module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i32) attributes {accelerator = "neura", graft.pointees = ["i32", "i32", ""]} {
    %0 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    %1 = "neura.constant"() <{value = 3 : i32}> : () -> i32
    neura.br %0, %1 : i32, i32 to ^bb1
  ^bb1(%2: i32, %3: i32):
    %4 = "neura.icmp"(%2, %arg2) <{cmpType = "slt"}> : (i32, i32) -> i1
    neura.cond_br %4 : i1 then to ^bb2 else to ^bb3
  ^bb2:
    %5 = neura.sext %2 : i32 -> i64
    %6 = "neura.gep"(%arg0, %5) <{operandSegmentSizes = array<i32: 1, 1>}> : (!llvm.ptr, i64) -> !llvm.ptr
    "neura.store"(%3, %6) : (i32, !llvm.ptr) -> ()
    %7 = "neura.add"(%2) {rhs_value = 1 : i32} : (i32) -> i32
    %8 = "neura.add"(%3) {rhs_value = 2 : i32} : (i32) -> i32
    neura.br %7, %8 : i32, i32 to ^bb1
  ^bb3:
    "neura.return"() : () -> ()
  }
}
