// plan at depth 1: unroll=2
// Each trip has an element of its own, as the promise says, but graft cannot see that.
// void kernel(int *a, int n) { _Pragma("GCC ivdep") for (int i = 0; i < n; i++) a[i ^ 1] += i; }
module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: i32) attributes {accelerator = "neura", graft.pointees = ["i32", ""]} {
    %0 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    neura.br %0 : i32 to ^bb1
  ^bb1(%1: i32):
    %2 = "neura.icmp"(%1, %arg1) <{cmpType = "slt"}> : (i32, i32) -> i1
    neura.cond_br %2 : i1 then to ^bb2 else to ^bb3 {graft.ivdep}
  ^bb2:
    %3 = "neura.xor"(%1) {rhs_value = 1 : i32} : (i32) -> i32
    %4 = "neura.gep"(%arg0, %3) <{operandSegmentSizes = array<i32: 1, 1>}> : (!llvm.ptr, i32) -> !llvm.ptr
    %5 = "neura.load"(%4) : (!llvm.ptr) -> i32
    %6 = "neura.add"(%5, %1) : (i32, i32) -> i32
    "neura.store"(%6, %4) : (i32, !llvm.ptr) -> ()
    %7 = "neura.add"(%1) {rhs_value = 1 : i32} : (i32) -> i32
    neura.br %7 : i32 to ^bb1
  ^bb3:
    "neura.return"() : () -> ()
  }
}
