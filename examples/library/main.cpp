// Usage: example fir.c
#include <graft/graft.h>

#include <iostream>

int main(int count, char** words) try {
  using namespace graft::api;
  if (count != 2) throw std::runtime_error("usage: example fir.c");

  Kernel kernel = Kernel::load(words[1], Rules::load({"constants", "loops", "arithmetic"}));
  std::cout << kernel.rewrite() << " rewrites leave " << kernel.op_count() << " ops\n";

  const MapReport mapping = kernel.map();
  std::cout << "II " << mapping.ii << ", lower bound " << mapping.lower_bound << '\n';

  const RunResult result = kernel.run({std::vector<int64_t>(32, 2), std::vector<int64_t>(32, 3)});
  std::cout << "returns " << std::get<int64_t>(*result.returned) << " after " << result.steps
            << " cycles\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
