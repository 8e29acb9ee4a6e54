#include "catalog/sql_server.h"

#include <algorithm>
#include <utility>

#include "catalog/idle_connections.h"
#include "sources/database/connection.h"

namespace calve::catalog {

namespace database = sources::database;

class SqlServer {
 public:
  struct Link {
    // Of the current request.
    Interruption::Time started;
    std::unique_ptr<database::Connection> connection;
  };

  explicit SqlServer(database::Settings settings) : settings_(std::move(settings)) {}

  const database::Settings& settings() const { return settings_; }
  IdleConnections<Link>& idle() { return idle_; }

  std::unique_ptr<Link> TakeLink() {
    if (std::unique_ptr<Link> link = idle_.Take()) {
      return link;
    }
    auto link = std::make_unique<Link>(std::chrono::steady_clock::now());
    try {
      link->connection = database::Connect(
          settings_, [started = &link->started] { return IsOutOfPatience(*started); });
    } catch (const Error& error) {
      // It logged in, and then lost the connection.
      if (error.error_class() == "FAILED_JDBC.UNCLASSIFIED") {
        throw Error(kCatalogUnavailable, "{}", error.message());
      }
      throw;
    }
    return link;
  }

 private:
  database::Settings settings_;
  IdleConnections<Link> idle_;
};

namespace {

struct MarkedStatement {
  std::string text;
  SqlDatabase::Row parameters;
};

// With a marker of the server's own, and a parameter, for each `?N`. Statements are Calve's, and
// have no other question mark.
MarkedStatement WithMarkersOf(SqlDialect dialect, std::string_view statement,
                              const SqlDatabase::Row& parameters) {
  MarkedStatement marked;
  for (size_t i = 0; i < statement.size(); ++i) {
    if (statement[i] != '?') {
      marked.text += statement[i];
      continue;
    }
    marked.parameters.push_back(parameters.at(statement.at(++i) - '1'));
    marked.text += dialect == SqlDialect::kPostgres ? Format("${}", marked.parameters.size()) : "?";
  }
  return marked;
}

// `state` is the SQLSTATE, which only a refusal has.
Error CatalogErrorOf(const Error& error, const std::string& state) {
  // Class 40 is a deadlock or the like, which another attempt gets over.
  if (state.empty() || state.starts_with("40")) {
    return {kCatalogUnavailable, "{}", error.message()};
  }
  const bool is_duplicate = state == "23505" || state == "23000";
  return Error(is_duplicate ? kDuplicateKey : kCatalogRefused, "{}", error.message())
      .WithHint(state == "22001" ? "Iceberg's schema has room for 255 characters in a name or a "
                                   "key, and for 1,000 in a location or a value."
                                 : "");
}

class ServerDatabase final : public SqlDatabase {
 public:
  explicit ServerDatabase(std::shared_ptr<SqlServer> server) : server_(std::move(server)) {}
  ServerDatabase(const ServerDatabase&) = delete;
  ServerDatabase& operator=(const ServerDatabase&) = delete;

  ~ServerDatabase() override {
    if (link_ != nullptr && !is_in_transaction_) {
      server_->idle().Put(std::move(link_));
    }
  }

  SqlDialect dialect() const override {
    return server_->settings().vendor == database::Vendor::kPostgres ? SqlDialect::kPostgres
                                                                     : SqlDialect::kMySql;
  }

  std::vector<Row> Run(const std::string& statement, const Row& parameters) override {
    // libpq would send only the text before it, which may be another table's name.
    if (std::ranges::any_of(parameters, [](const auto& text) { return text.contains('\0'); })) {
      throw Error(kCatalogRefused, "No name or property in {} can hold a NUL character.",
                  NameOf(*server_));
    }
    const MarkedStatement marked = WithMarkersOf(dialect(), statement, parameters);
    if (statement.starts_with("SELECT") && !is_in_transaction_) {
      return RepeatUntilAnswered([&] { return Send(marked); });
    }
    return Send(marked);
  }

  int changes() const override { return changes_; }

  void Begin() override {
    Run("START TRANSACTION", {});
    is_in_transaction_ = true;
  }

  void Commit() override {
    Run("COMMIT", {});
    is_in_transaction_ = false;
  }

 private:
  std::vector<Row> Send(const MarkedStatement& statement) {
    if (link_ == nullptr) {
      Check(!is_in_transaction_, "a transaction ends at its first error");
      link_ = server_->TakeLink();
    }
    link_->started = std::chrono::steady_clock::now();
    try {
      database::SmallResult result = link_->connection->Query(statement.text, statement.parameters);
      changes_ = static_cast<int>(result.changed_rows);
      return std::move(result.rows);
    } catch (const Error& error) {
      const std::string state = std::exchange(link_, nullptr)->connection->refusal_state();
      if (state.empty()) {
        server_->idle().Clear();
      }
      throw CatalogErrorOf(error, state);
    }
  }

  std::shared_ptr<SqlServer> server_;
  std::unique_ptr<SqlServer::Link> link_;
  bool is_in_transaction_ = false;
  int changes_ = 0;
};

}  // namespace

std::shared_ptr<SqlServer> MakeSqlServer(const std::string& uri, const Properties& options) {
  database::Url url = database::ParseUrl(uri);
  const bool is_postgres = url.vendor == database::Vendor::kPostgres;
  if (url.path.size() > 1 || (url.path.empty() && !is_postgres)) {
    throw Error("INVALID_DATABASE_URL", "The path of a catalog's URI must be one database.");
  }
  // As in the drivers, only Connector/J prefers a property to the URL's parameter.
  for (const auto& [name, value] : PropertiesUnder(options, "jdbc.")) {
    const std::string key = database::ParameterKey(name);
    if (url.vendor == database::Vendor::kMySql || !url.parameters.contains(key)) {
      url.parameters[key] = value;
    }
  }
  database::Settings settings = database::ReadSettings(url);
  settings.is_for_catalog = true;
  // Whatever the server's defaults, each statement commits, and no location is cut short.
  if (!is_postgres) {
    settings.setup.emplace_back("SET autocommit = 1, sql_mode = 'STRICT_ALL_TABLES'");
  }
  return std::make_shared<SqlServer>(std::move(settings));
}

std::string NameOf(const SqlServer& server) {
  return database::ServerName(server.settings().vendor, server.settings().endpoints.front());
}

std::unique_ptr<SqlDatabase> OpenDatabase(std::shared_ptr<SqlServer> server) {
  return std::make_unique<ServerDatabase>(std::move(server));
}

}  // namespace calve::catalog
