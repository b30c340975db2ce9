// void kernel(int *a, int *b, int n) { int i = 0; if (n > 0) do { a[i] = i; } while (++i < n); }
module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i32) attributes {accelerator = "neura", graft.pointees = ["i32", "i32", ""]} {
    %0 = "neura.icmp"(%arg2) <{cmpType = "sgt"}> {rhs_value = 0 : i32} : (i32) -> i1
    %1 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    neura.cond_br %0 : i1 then %1 : i32 to ^bb1 else to ^bb2
  ^bb1(%2: i32):
    %3 = neura.sext %2 : i32 -> i64
    %4 = "neura.gep"(%arg0, %3) <{operandSegmentSizes = array<i32: 1, 1>}> : (!llvm.ptr, i64) -> !llvm.ptr
    "neura.store"(%2, %4) : (i32, !llvm.ptr) -> ()
    %5 = "neura.add"(%2) {rhs_value = 1 : i32} : (i32) -> i32
    %6 = "neura.icmp"(%5, %arg2) <{cmpType = "slt"}> : (i32, i32) -> i1
    neura.cond_br %6 : i1 then %5 : i32 to ^bb1 else to ^bb2
  ^bb2:
    "neura.return"() : () -> ()
  }
}
