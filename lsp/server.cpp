#include "lsp/server.h"

#include <cassert>
#include <future>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "lsp/protocol.h"
#include "lsp/symbols.h"
#include "support/cache.h"
#include "support/error.h"
#include "support/output.h"

namespace graft::lsp {
namespace {

using nlohmann::json;

enum ErrorCode : int {
  kParseError = -32700,
  kInvalidRequest = -32600,
  kMethodNotFound = -32601,
  kInvalidParams = -32602,
  kServerNotInitialized = -32002,
  kRequestFailed = -32803
};
enum CompletionKind : int { kMethod = 2, kFunction = 3, kClass = 7, kModule = 9, kKeyword = 14 };

constexpr const char* kKeywords[] = {
    "after", "before", "choose",  "class",  "example",  "forbid", "function", "fuse", "helper",
    "if",    "import", "inexact", "let",    "makes",    "on",     "once",     "op",   "pattern",
    "phase", "rule",   "table",   "unless", "unshared", "use",    "version"};

/// `part` is a view into `text`.
json range_of(std::string_view text, std::string_view part) {
  assert(part.begin() >= text.begin() && part.end() <= text.end());
  const auto at = [&](const char* place) {
    const TextPosition position = position_of(text, static_cast<size_t>(place - text.data()));
    return json{{"line", position.line}, {"character", position.character}};
  };
  return {{"start", at(part.data())}, {"end", at(part.data() + part.size())}};
}

json markdown(const DeclaredName& name) {
  const OutlineEntry& declaration = name.declaration;
  // A phase is too long to show, so only its comment and head are.
  const size_t end =
      declaration.keyword == "phase"
          ? declaration.text.find('{', declaration.name.data() - declaration.text.data())
          : std::string_view::npos;
  return {{"kind", "markdown"},
          {"value", "````graft\n" + std::string(declaration.text.substr(0, end)) + "\n````"}};
}

/// Shipped files are inside the program, so the editor gets a copy.
std::string openable_path(const DeclaringFile& file) {
  if (!file.is_shipped) return file.path;
  const std::string path = cache_folder("patterns") / file.path;
  write_file_atomically(path, file.text);
  return path;
}

size_t offset_at(std::string_view text, const json& position) {
  return offset_of(text, {position.at("line"), position.at("character")});
}

/// Each change refers to the text that the one before it left. One without a range is all of it.
std::string edited(std::string text, const json& changes) {
  for (const json& change : changes) {
    const json range = change.value("range", json());
    const size_t start = range.is_null() ? 0 : offset_at(text, range.at("start"));
    const size_t end = range.is_null() ? text.size() : offset_at(text, range.at("end"));
    text.replace(start, std::max(start, end) - start, change.at("text").get<std::string>());
  }
  return text;
}

struct OpenDocument {
  OpenDocument() = default;
  OpenDocument(const std::string& uri, std::string text)
      : typed(std::move(text)), source{path_of(uri), with_line_feeds(typed)} {
    // A blank in the place of a byte order mark keeps the columns.
    if (source.text.starts_with("\xEF\xBB\xBF")) source.text.replace(0, 3, " ");
  }

  std::string typed;  // as the editor has it
  Source source;      // with the same positions, and the lines that graft's messages count
};

class LanguageServer {
 public:
  explicit LanguageServer(const ServerHost& host) : host_(host) {}

  int run(std::istream& in) {
    while (const std::optional<std::string> body = read_message(in)) {
      const json message = json::parse(*body, nullptr, false);
      const std::lock_guard lock(mutex_);
      if (!message.is_object()) {
        fail(nullptr, message.is_discarded() ? kParseError : kInvalidRequest,
             "this is not a JSON object");
      } else if (message.value("method", json()) == "exit") {
        const int code = exit_code();
        lifecycle_ = Lifecycle::shut_down;
        host_.exit(code);
        return code;
      } else if (message.contains("method")) {
        handle(message);
      }
    }
    return exit_code();
  }

 private:
  enum class Lifecycle : uint8_t { uninitialized, serving, shut_down };

  int exit_code() const { return lifecycle_ == Lifecycle::shut_down ? 0 : 1; }

  void send(json message) const {
    message["jsonrpc"] = "2.0";
    host_.send(framed(message.dump(-1, ' ', false, json::error_handler_t::replace)));
  }

  void fail(const json& id, ErrorCode code, const std::string& message) const {
    send({{"id", id}, {"error", {{"code", code}, {"message", message}}}});
  }

  void handle(const json& message) {
    const bool is_request = message.contains("id");
    try {
      const std::string method = message["method"];
      const json parameters = message.value("params", json::object());
      if (!is_request) {
        if (lifecycle_ == Lifecycle::serving) notice(method, parameters);
      } else if (lifecycle_ == Lifecycle::shut_down) {
        fail(message["id"], kInvalidRequest, "the server has shut down");
      } else if (lifecycle_ == Lifecycle::uninitialized && method != "initialize") {
        fail(message["id"], kServerNotInitialized, "initialize must come first");
      } else if (lifecycle_ == Lifecycle::serving && method == "initialize") {
        fail(message["id"], kInvalidRequest, "initialize may come only once");
      } else if (const std::optional<json> result = answer(method, parameters)) {
        send({{"id", message["id"]}, {"result", *result}});
      } else {
        fail(message["id"], kMethodNotFound, "graft does not serve " + method);
      }
    } catch (const json::exception& error) {
      if (is_request) fail(message["id"], kInvalidParams, error.what());
    } catch (const std::exception& error) {
      if (is_request) fail(message["id"], kRequestFailed, error.what());
    }
  }

  std::optional<json> answer(const std::string& method, const json& parameters) {
    if (method == "initialize") {
      lifecycle_ = Lifecycle::serving;
      return json{{"serverInfo", {{"name", "graft"}, {"version", host_.version}}},
                  {"capabilities",
                   {{"textDocumentSync", {{"openClose", true}, {"change", 1}, {"save", true}}},
                    {"completionProvider", json::object()},
                    {"hoverProvider", true},
                    {"definitionProvider", true}}}};
    }
    if (method == "shutdown") {
      lifecycle_ = Lifecycle::shut_down;
      return json();
    }
    if (method == "textDocument/completion") return completions(document(parameters));
    if (method == "textDocument/hover") return hover(parameters);
    if (method == "textDocument/definition") return definition(parameters);
    return {};
  }

  void notice(const std::string& method, const json& parameters) {
    if (!method.starts_with("textDocument/did")) return;
    const std::string uri = parameters.at("textDocument").at("uri");
    if (method.ends_with("Close")) {
      documents_.erase(uri);
      return publish(uri, {}, {});
    }
    if (method.ends_with("Open") || method.ends_with("Change")) {
      OpenDocument& open = documents_[uri];
      open = {uri, method.ends_with("Open")
                       ? parameters["textDocument"].at("text").get<std::string>()
                       : edited(open.typed, parameters.at("contentChanges"))};
      publish(uri, open.source, load_errors(open.source));
    }
    if (method.ends_with("Open") || method.ends_with("Save")) check_later(uri);
  }

  void publish(const std::string& uri, const Source& source,
               const std::vector<Diagnostic>& diagnostics) const {
    const std::string_view text = source.text;
    json list = json::array();
    for (const Diagnostic& diagnostic : diagnostics) {
      const std::string_view name = name_at(text, diagnostic.offset);
      list.push_back(
          {{"range", range_of(text, name.empty() ? text.substr(diagnostic.offset, 0) : name)},
           {"severity", diagnostic.severity},
           {"source", "graft"},
           {"message", diagnostic.message}});
    }
    send({{"method", "textDocument/publishDiagnostics"},
          {"params", {{"uri", uri}, {"diagnostics", list}}}});
  }

  /// Proofs take seconds, so one other thread makes them while this one goes on answering.
  void check_later(const std::string& uri) {
    unchecked_.insert(uri);
    if (std::exchange(is_checking_, true)) return;
    checker_ = std::async(std::launch::async, [this] {
      std::unique_lock lock(mutex_);
      while (!unchecked_.empty() && lifecycle_ == Lifecycle::serving) {
        const std::string next = unchecked_.extract(unchecked_.begin()).value();
        if (!documents_.contains(next)) continue;
        const Source checked = documents_[next].source;
        lock.unlock();
        const std::vector<Diagnostic> found = verdicts(checked);
        lock.lock();
        const auto now = documents_.find(next);
        if (lifecycle_ == Lifecycle::serving && now != documents_.end() &&
            now->second.source.text == checked.text) {
          publish(next, checked, found);
        }
      }
      is_checking_ = false;
    });
  }

  const Source& document(const json& parameters) const {
    const auto found = documents_.find(parameters.at("textDocument").at("uri"));
    if (found == documents_.end()) throw Error("this document is not open");
    return found->second.source;
  }

  std::string_view name_asked(const json& parameters) const {
    const std::string_view text = document(parameters).text;
    return name_at(text, offset_at(text, parameters.at("position")));
  }

  static json completions(const Source& source) {
    const VisibleNames names(source);
    json items = json::array();
    std::set<std::string_view> listed;
    for (const DeclaredName& name : names.all()) {
      const std::string_view keyword = name.declaration.keyword;
      if (keyword == "import" || !listed.insert(name.declaration.name).second) continue;
      items.push_back({{"label", name.declaration.name},
                       {"kind", keyword == "term"    ? kMethod
                                : keyword == "class" ? kClass
                                : keyword == "phase" ? kModule
                                                     : kFunction},
                       {"detail", keyword},
                       {"documentation", markdown(name)}});
    }
    for (const char* keyword : kKeywords) items.push_back({{"label", keyword}, {"kind", kKeyword}});
    return items;
  }

  json hover(const json& parameters) const {
    const Source& source = document(parameters);
    const std::string_view name = name_asked(parameters);
    if (name.empty()) return {};
    const VisibleNames names(source);
    const DeclaredName* declared = names.find(name);
    if (declared == nullptr || local_definition(source.text, name)) return {};
    return {{"contents", markdown(*declared)}, {"range", range_of(source.text, name)}};
  }

  json definition(const json& parameters) const {
    const Source& source = document(parameters);
    const std::string_view name = name_asked(parameters);
    if (name.empty()) return {};
    const json& own_uri = parameters["textDocument"]["uri"];
    if (const auto local = local_definition(source.text, name)) {
      return {{"uri", own_uri}, {"range", range_of(source.text, *local)}};
    }
    const VisibleNames names(source);
    const DeclaredName* declared = names.find(name);
    if (declared == nullptr) return {};
    const DeclaringFile& file = *declared->file;
    const bool is_import = declared->declaration.keyword == "import";
    return {{"uri", file.path == source.name ? own_uri : json(uri_of(openable_path(file)))},
            {"range",
             range_of(file.text, is_import ? file.text.substr(0, 0) : declared->declaration.name)}};
  }

  const ServerHost& host_;
  std::mutex mutex_;  // for all below, and for sending
  std::map<std::string, OpenDocument> documents_;
  std::set<std::string> unchecked_;
  bool is_checking_ = false;
  Lifecycle lifecycle_ = Lifecycle::uninitialized;
  std::future<void> checker_;  // last, as its destructor waits for the thread
};

}  // namespace

int serve(std::istream& in, const ServerHost& host) { return LanguageServer(host).run(in); }

}  // namespace graft::lsp
