#include "frontend/upstream.h"

#include <fmt/ranges.h>

#include "interp/pointee.h"

namespace graft::frontend {
namespace {

constexpr int64_t kNotFixed = INT64_MIN;

/// A memref type with any strides and offset that it fixes.
struct Memref {
  Type plain;
  std::vector<int64_t> strides;
  int64_t offset = 0;
};

/// Nothing for a memref of what is no number, or with another kind of layout.
std::optional<Memref> read_memref(Type type) {
  const Source text{"", type.text()};
  const size_t comma = text.text.find(',');
  Memref memref{comma == std::string::npos ? type : Type::parse(text.text.substr(0, comma) + '>')};
  if (memref.plain.kind() != Type::Kind::memref) return std::nullopt;
  if (comma != std::string::npos) {
    mlir::Scanner in(text);
    in.go_to({text.text.data() + comma + 1});
    if (!in.accept("strided") || !in.accept('<') || !in.accept('[')) return std::nullopt;
    in.list(']', [&] { memref.strides.push_back(in.accept('?') ? kNotFixed : in.integer()); });
    if (in.accept(',') && in.accept("offset") && in.accept(':') && !in.accept('?')) {
      memref.offset = in.integer();
    }
  }
  memref.strides.resize(memref.plain.shape().size(), kNotFixed);
  return memref;
}

/// Empty for what is no number and no pointer.
std::string llvm_type(Type type) {
  if (type.is_float()) return type.width() == 32 ? "float" : "double";
  return type.is_integer()         ? fmt::format("i{}", type.width())
         : type == Type::pointer() ? "ptr"
                                   : "";
}

/// The strides that the type leaves open are the least with which elements lie row by row. Where a
/// fixed stride leaves no room for that, they step over its whole dimension. Appends to `body`.
std::vector<std::string> strides_of(const Memref& memref, const std::vector<std::string>& sizes,
                                    std::string& body) {
  const std::vector<int64_t> shape = memref.plain.shape();
  const auto emit = [&](const std::string& instruction) {
    std::string name = fmt::format("%v{}", body.size());
    body += fmt::format("{} = {}\n", name, instruction);
    return name;
  };
  const auto fixed_span = [&](size_t d) {
    return emit(fmt::format("mul i64 {}, {}", std::abs(memref.strides[d]), sizes[d]));
  };
  const auto larger = [&](const std::string& a, const std::string& b) {
    return emit(fmt::format("call i64 @llvm.smax.i64(i64 {}, i64 {})", a, b));
  };
  std::vector<std::string> strides(shape.size());
  std::string span = "1";  // of the dimensions after this one
  for (size_t d = shape.size(); d-- > 0;) {
    if (memref.strides[d] != kNotFixed) {
      strides[d] = std::to_string(memref.strides[d]);
      span = span == "1" ? fixed_span(d) : larger(span, fixed_span(d));
      continue;
    }
    for (size_t outer = d; outer-- > 0;) {
      if (memref.strides[outer] == kNotFixed) continue;
      const std::string needed = emit(fmt::format("mul i64 {}, {}", span, sizes[d]));
      const std::string fits =
          emit(fmt::format("icmp sle i64 {}, {}", needed, std::abs(memref.strides[outer])));
      span = emit(
          fmt::format("select i1 {}, i64 {}, i64 {}", fits, span, larger(span, fixed_span(outer))));
    }
    strides[d] = span;
    span = emit(fmt::format("mul i64 {}, {}", span, sizes[d]));
  }
  return strides;
}

std::string quoted_symbol(std::string_view name) {
  std::string text = "@\"";
  for (const unsigned char byte : name) text += fmt::format("\\{:02x}", byte);
  return text + '"';
}

}  // namespace

MemrefCaller::MemrefCaller(const mlir::Parser& in, const mlir::FunctionOutline& kernel) {
  const auto plain_type = [&](Type type, std::string_view role) {
    if (!llvm_type(type).empty()) return llvm_type(type);
    in.fail(kernel.text.data(), fmt::format("{} {} {}, but graft passes only numbers and pointers",
                                            kernel.name, role, type.text()));
  };
  std::vector<std::string> parameters(kernel.parameters.size());
  std::vector<std::string> passed;
  std::string body;
  for (size_t a = 0; a < kernel.parameters.size(); ++a) {
    const mlir::Parameter& parameter = kernel.parameters[a];
    const std::optional<Memref> memref = read_memref(parameter.type);
    // graft-llvm takes the elements from a typed pointer.
    const std::string type = memref ? plain_type(memref->plain.element(), "takes") + '*'
                                    : plain_type(parameter.type, "takes");
    const bool is_restricted = parameter.attributes.find("llvm.noalias") != std::string_view::npos;
    parameters[a] = fmt::format("{} {} %a{}", type, is_restricted ? "noalias" : "", a);
    passed.insert(passed.end(), memref ? 2 : 1, fmt::format("{} %a{}", type, a));
    if (!memref) continue;
    const std::vector<int64_t> shape = memref->plain.shape();
    std::vector<std::string> sizes;
    for (const int64_t size : shape) {
      sizes.push_back(size >= 0 ? std::to_string(size) : fmt::format("%a{}", parameters.size()));
      if (size >= 0) continue;
      extents.push_back(Extent{sizes.size() - 1, a, shape}.text());
      parameters.push_back("i64 " + sizes.back());
    }
    passed.push_back(fmt::format("i64 {}", memref->offset));
    for (const std::string& size : sizes) passed.push_back("i64 " + size);
    for (const std::string& stride : strides_of(*memref, sizes, body))
      passed.push_back("i64 " + stride);
  }

  if (kernel.results.size() > 1) {
    in.fail(kernel.text.data(), "a kernel can return only one value; store the others in a memref");
  }
  const std::optional<Memref> view =
      kernel.results.empty() ? std::nullopt : read_memref(kernel.results[0]);
  const std::string result = kernel.results.empty() ? "void"
                             : view                 ? "ptr"
                                                    : plain_type(kernel.results[0], "returns");
  const std::string call =
      fmt::format("{}({})", quoted_symbol(kernel.name), fmt::join(passed, ", "));
  std::string returned = result;
  if (view) {
    const size_t rank = view->strides.size();
    returned = rank == 0 ? "{ptr, ptr, i64}"
                         : fmt::format("{{ptr, ptr, i64, [{0} x i64], [{0} x i64]}}", rank);
    body += fmt::format(
        "%view = call {0} {1}\n%base = extractvalue {0} %view, 1\n%offset = extractvalue {0} "
        "%view, 2\n"
        "%first = getelementptr {2}, ptr %base, i64 %offset\nret ptr %first",
        returned, call, plain_type(view->plain.element(), "returns"));
  } else {
    body += fmt::format(
        fmt::runtime(kernel.results.empty() ? "call {0} {1}\nret void"
                                            : "%result = call {0} {1}\nret {0} %result"),
        result, call);
  }
  llvm_ir =
      fmt::format("define {} @{}({}) {{\n{}\n}}\ndeclare {} {}(...)\n", result, kMemrefCallerSymbol,
                  fmt::join(parameters, ", "), body, returned, quoted_symbol(kernel.name));
}

}  // namespace graft::frontend
