#include "frontend/ir_edits.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "dialect/scanner.h"
#include "frontend/library.h"
#include "frontend/source_types.h"

namespace graft::frontend {
namespace {

using Kind = Entity::Kind;
using Edited = std::optional<std::string>;

/// Removes each `word`, with the group or the number of metadata after it and a comma before it.
std::string without(std::string_view text, std::string_view word) {
  if (text.find(word) == std::string_view::npos) return std::string(text);
  const Tokens tokens = tokens_of(text);
  std::string rest;
  const char* copied = text.data();
  for (size_t i = 1; i < tokens.size(); ++i) {
    if (tokens[i] != word || (i + 1 < tokens.size() && tokens[i + 1] == ":")) continue;
    const bool has_more = i + 1 < tokens.size() && (tokens[i + 1] == "(" || word[0] == '!');
    const size_t last = has_more ? after_group(tokens, i + 1) - 1 : i;
    rest.append(copied, tokens[tokens[i - 1] == "," ? i - 1 : i].data());
    copied = tokens[last].data() + tokens[last].size();
    i = last + 1;
  }
  return rest.append(copied, text.data() + text.size());
}

/// Replaces a module's debug information by one unit that has only lines.
class LineTables {
 public:
  LineTables(IrModule& module, const std::string& file) : module_(module) {
    for (const Entity& entity : module.entities) {
      uint64_t number = 0;
      if (entity.kind != Kind::metadata) continue;
      std::from_chars(entity.name.data() + 1, entity.name.data() + entity.name.size(), number);
      next_ = std::max(next_, number + 1);
      has_lines_ |= metadata_kind(entity) == "!DISubprogram";
    }
    file_ = add(fmt::format("!DIFile(filename: {}, directory: \"\")", quoted_for_llvm(file)));
    unit_ = add(fmt::format(
        "distinct !DICompileUnit(language: DW_LANG_C, file: {}, emissionKind: LineTablesOnly)",
        file_));
    added_.push_back(
        {Kind::metadata, "!llvm.dbg.cu", fmt::format("!llvm.dbg.cu = !{{{}}}", unit_)});
    const std::string version = add("!{i32 2, !\"Debug Info Version\", i32 3}");
    added_.push_back({Kind::metadata, "!llvm.module.flags",
                      fmt::format("!llvm.module.flags = !{{{}}}", version)});
  }

  void run() {
    std::erase_if(module_.entities,
                  [](const Entity& entity) { return entity.name.starts_with("!llvm."); });
    for (Entity& entity : module_.entities) {
      if (entity.kind == Kind::definition) {
        has_lines_ ? drop_variables(entity) : number_lines(entity);
      } else if (entity.kind != Kind::metadata) {
        entity.text = without(entity.text, "!dbg");
      } else if (metadata_kind(entity) == "!DISubprogram") {
        const Tokens tokens = tokens_of(entity.text);
        entity.text = fmt::format(
            "{} = {}", entity.name,
            function(metadata_field(tokens, "file", file_), metadata_field(tokens, "line", "0")));
      }
    }
    module_.entities.insert(module_.entities.end(), added_.begin(), added_.end());
  }

 private:
  std::string add(std::string_view node) {
    std::string name = fmt::format("!{}", next_++);
    added_.push_back({Kind::metadata, name, fmt::format("{} = {}", name, node)});
    return name;
  }

  std::string function(std::string_view file, std::string_view line) const {
    return fmt::format(
        "distinct !DISubprogram(name: \"f\", scope: {0}, file: {0}, line: {1}, type: "
        "!DISubroutineType(types: !{{}}), spFlags: DISPFlagDefinition, unit: {2})",
        file, line, unit_);
  }

  static void drop_variables(Entity& function) {
    function.text = edit_lines(function.text, [](std::string_view line) {
      const bool describes = line.find("void @llvm.dbg.") != std::string_view::npos ||
                             line.find(" #dbg_") != std::string_view::npos;
      return describes ? "" : without(without(line, "!DIAssignID"), "!heapallocsite");
    });
  }

  void number_lines(Entity& entity) {
    const std::string scope = add(function(file_, std::to_string(entity.line)));
    const size_t open = entity.text.find('{', Signature(entity).end);
    if (open == std::string::npos) return;
    const std::string head = entity.text.substr(0, open);
    auto line = entity.line + static_cast<uint32_t>(std::count(head.begin(), head.end(), '\n'));
    ptrdiff_t open_cases = 0;
    const auto with_place = [&](std::string_view text) {
      const uint32_t here = line++;
      const Tokens tokens = tokens_of(text);
      open_cases += std::count(tokens.begin(), tokens.end(), "[") -
                    std::count(tokens.begin(), tokens.end(), "]");
      const bool ends_instruction =
          !tokens.empty() && open_cases == 0 && tokens.back() != ":" && tokens.back() != ",";
      if (!ends_instruction) return std::string(text);
      return fmt::format("{}, !dbg !DILocation(line: {}, scope: {})", text_of(tokens), here, scope);
    };
    const std::string_view body =
        std::string_view(entity.text).substr(open + 1, entity.text.size() - open - 2);
    entity.text = fmt::format("{} !dbg {} {{{}}}", head, scope, edit_lines(body, with_place));
  }

  IrModule& module_;
  std::vector<Entity> added_;
  uint64_t next_ = 0;
  bool has_lines_ = false;
  std::string file_;
  std::string unit_;
};

bool shares_a_variable(const IrModule& module, const IrModule::Names& a, const IrModule::Names& b) {
  return std::any_of(module.entities.begin(), module.entities.end(), [&](const Entity& entity) {
    return a.contains(entity.name) && b.contains(entity.name) && entity.is_mutable();
  });
}

/// mlir-translate has ops for these, and they have operands that only an intrinsic may have.
bool must_stay_intrinsic(const Entity& declaration) {
  for (const std::string_view start :
       {"abs.", "ctlz.", "cttz.", "memcpy.p", "memmove.p", "memset.p", "lifetime.", "invariant.",
        "prefetch", "assume"}) {
    if (std::string_view(declaration.name).substr(6).starts_with(start)) return true;
  }
  const Tokens tokens = tokens_of(declaration.text);
  return has_token(tokens, "metadata") || has_token(tokens, "token");
}

uint64_t number_after(TokenSpan tokens, std::string_view word) {
  const auto found = std::find(tokens.begin(), tokens.end(), word);
  uint64_t number = 0;
  if (tokens.end() - found > 1)
    std::from_chars(found[1].data(), found[1].data() + found[1].size(), number);
  return number;
}

/// The pointers of a load, a store or a transfer that is wider than its alignment, with that.
std::vector<std::pair<std::string_view, uint64_t>> merged_accesses(TokenSpan tokens) {
  std::vector<std::pair<std::string_view, uint64_t>> found;
  const auto transfer = std::find_if(tokens.begin(), tokens.end(), [](std::string_view token) {
    return token.starts_with("@llvm.mem");
  });
  if (tokens.end() - transfer > 2) {
    const auto open = static_cast<size_t>(transfer - tokens.begin()) + 1;
    const std::vector<TokenSpan> parts =
        split_at_commas(tokens.subspan(open + 1, after_group(tokens, open) - open - 1));
    for (size_t i = 0; i < 2 && parts.size() > 2; ++i) {
      const uint64_t alignment = number_after(parts[i], "align");
      if (alignment > 1 && alignment <= 8 && number_after(parts[2], "i64") % alignment == 0) {
        found.emplace_back(parts[i].back(), alignment);
      }
    }
    return found;
  }
  const size_t op = tokens.size() > 2 && tokens[1] == "=" ? 2 : 0;
  const uint64_t alignment = number_after(tokens, "align");
  if (alignment < 2 || (tokens[op] != "load" && tokens[op] != "store")) return found;
  const Type type = Type::parse(tokens[op + 1]);
  const std::vector<TokenSpan> parts = split_at_commas(tokens);
  if (type.is_integer() && type.width() > 8 * alignment && parts.size() > 2) {
    found.emplace_back(parts[1].back(), alignment);
  }
  return found;
}

/// mlir-translate would refuse inline assembly without naming a line.
std::string with_assembly_as_intrinsic(std::string_view line) {
  if (line.find(" asm ") == std::string_view::npos) return std::string(line);
  const Tokens tokens = tokens_of(line);
  const auto start = std::find(tokens.begin(), tokens.end(), "asm");
  const auto end = std::find(start, tokens.end(), "(");
  const auto place = std::find(end, tokens.end(), "!dbg");
  if (place == tokens.end()) return std::string(line);
  const auto after_place =
      tokens.begin() +
      static_cast<ptrdiff_t>(after_type(tokens, static_cast<size_t>(place - tokens.begin()) + 1));
  return fmt::format("call void @{}asm(), {}\n{} undef{}", kIntrinsicPrefix,
                     text_of({place, after_place}), text_of({tokens.begin(), start}),
                     text_of({end, tokens.end()}));
}

}  // namespace

void isolate_kernel(IrModule& module, const std::string& kernel, const std::string& file) {
  // The number of an unnamed global must follow that of the one before.
  module.rename([&](const Entity& entity) {
    const bool is_numbered = entity.name.size() > 1 && mlir::is_digit(entity.name[1]);
    return is_numbered && entity.name != kernel ? Edited("@unnamed." + entity.name.substr(1))
                                                : Edited();
  });
  LineTables(module, file).run();
  IrModule::Names kept = module.reachable_from({kernel, "!llvm.dbg.cu", "!llvm.module.flags"});
  IrModule::Names constructed = module.reachable_from({std::string(kConstructors)});
  if (shares_a_variable(module, kept, constructed)) kept.merge(constructed);

  // A variable that the dropped code uses must not look constant or unread to the optimiser.
  IrModule rest = module;
  rest.find(kernel)->text.clear();
  std::vector<std::string> dropped;
  for (const Entity& entity : module.entities) {
    if (entity.name.starts_with('@') && !kept.contains(entity.name)) dropped.push_back(entity.name);
  }
  const IrModule::Names shared = rest.reachable_from(dropped);
  module.keep_only(kept);
  std::erase_if(module.entities, [](const Entity& entity) {
    return entity.text.starts_with('$') || entity.text.starts_with("module") ||
           entity.text.starts_with("uselistorder");
  });
  for (Entity& entity : module.entities) {
    if (!entity.name.starts_with('@') || entity.name.starts_with("@llvm.")) continue;
    entity.text = without(entity.text, "comdat");
    if (entity.name == kernel || (entity.is_mutable() && shared.contains(entity.name))) {
      entity.set_linkage("");
    }
  }
}

void prepare_for_optimizer(IrModule& module, const std::string& kernel, const OpTable& ops) {
  for (Entity& entity : module.entities) {
    if (entity.kind == Kind::definition) {
      if (entity.name != kernel) entity.set_linkage("internal");
      // graft's own passes know that arrays are distinct, so `restrict` could only get in their
      // way.
      const size_t end = Signature(entity).end;
      entity.text.replace(0, end, without(std::string_view(entity.text).substr(0, end), "noalias"));
    } else if (entity.kind == Kind::declaration) {
      const Signature signature(entity);
      const std::optional<Op> op = op_of_function(ops, entity.name.substr(1));
      if (op && ops[*op].is_pure() && ops[*op].results == 1 && !ops[*op].stateful) {
        entity.text.replace(signature.end, std::string::npos, " nounwind readnone willreturn");
      }
    } else if (entity.kind == Kind::metadata) {
      entity.text = edit_tokens(entity.text, [](std::string_view token) {
        const bool asks_for_vectors = token.starts_with("!\"llvm.loop.vectorize.") ||
                                      token.starts_with("!\"llvm.loop.interleave.");
        return asks_for_vectors ? Edited("!\"graft.ignored\"") : Edited();
      });
    }
  }
}

void mark_merged_accesses(IrModule& module) {
  // Without a data layout, an i64 is aligned to 4 bytes.
  const auto is_layout = [](const Entity& entity) {
    return entity.text.starts_with("target datalayout");
  };
  if (std::none_of(module.entities.begin(), module.entities.end(), is_layout)) return;
  size_t count = 0;
  for (Entity& entity : module.entities) {
    if (entity.kind != Kind::definition) continue;
    entity.text = edit_lines(entity.text, [&](std::string_view line) {
      std::string marks;
      for (const auto& [pointer, size] : merged_accesses(tokens_of(line))) {
        if (!pointer.starts_with('%')) continue;
        marks += fmt::format("%graft.{} = getelementptr i{}, ptr {}, i64 0\n", count++, 8 * size,
                             pointer);
      }
      return marks.append(line);
    });
  }
}

void prepare_for_mlir(IrModule& module) {
  module.entities.push_back({.text = fmt::format("declare void @{}asm()", kIntrinsicPrefix)});
  module.rename([](const Entity& entity) {
    const bool is_intrinsic = entity.kind == Kind::declaration && entity.name.starts_with("@llvm.");
    if (!is_intrinsic || must_stay_intrinsic(entity)) return Edited();
    return Edited(fmt::format("@{}{}", kIntrinsicPrefix, entity.name.substr(6)));
  });
  for (Entity& entity : module.entities) {
    if (entity.name.find(kIntrinsicPrefix) == 1) {
      entity.text = edit_tokens(entity.text, [](std::string_view token) {
        return token == "immarg" ? Edited("") : Edited();
      });
    } else if (entity.kind == Kind::definition) {
      entity.text = edit_lines(entity.text, with_assembly_as_intrinsic);
    } else if (entity.kind == Kind::variable && entity.name != kConstructors) {
      // It spells zeros out one by one. To graft, poison is zero too.
      entity.text = edit_tokens(entity.text, [](std::string_view token) {
        return token == "zeroinitializer" ? Edited("poison") : Edited();
      });
      if (entity.text.find("= common ") != std::string::npos) entity.set_linkage("");
    }
  }
}

}  // namespace graft::frontend
