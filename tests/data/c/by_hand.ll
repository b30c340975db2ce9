; Ops that clang does not make of the C kernels here.
define float @kernel(float %x, float %y, i32 %a, i32 %b) {
  %high = call float @llvm.maximum.f32(float %x, float %y)
  %low = call float @llvm.minimum.f32(float %x, float %y)
  %range = fsub float %high, %low
  %quotient = sdiv i32 %a, %b
  %gap = call i32 @llvm.ssub.sat.i32(i32 %a, i32 %b)
  %less = icmp slt i32 %a, %b
  %not_less = xor i1 %less, true
  %chosen = select i1 %not_less, i32 %quotient, i32 %gap
  %scale = sitofp i32 %chosen to float
  %result = fmul float %range, %scale
  ret float %result
}

declare float @llvm.maximum.f32(float, float)
declare float @llvm.minimum.f32(float, float)
declare i32 @llvm.ssub.sat.i32(i32, i32)
