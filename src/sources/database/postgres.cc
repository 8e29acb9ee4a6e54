#include "sources/database/postgres.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include <libpq-fe.h>

#include "common/shared_library.h"
#include "sources/database/channel.h"
#include "sources/database/definitions.h"
#include "sources/database/sql_text.h"

namespace calve::sources::database {
namespace {

// libpq holds this many at once, however large they are.
constexpr int kRowsPerResult = 32;

struct Client {
  SharedLibrary library{"libpq.so.5"};
  CALVE_IMPORT(PQclear);
  CALVE_IMPORT(PQcmdTuples);
  CALVE_IMPORT(PQconnectPoll);
  CALVE_IMPORT(PQconnectStartParams);
  CALVE_IMPORT(PQconsumeInput);
  CALVE_IMPORT(PQerrorMessage);
  CALVE_IMPORT(PQfinish);
  CALVE_IMPORT(PQflush);
  CALVE_IMPORT(PQfmod);
  CALVE_IMPORT(PQfname);
  CALVE_IMPORT(PQftable);
  CALVE_IMPORT(PQftablecol);
  CALVE_IMPORT(PQftype);
  CALVE_IMPORT(PQgetResult);
  CALVE_IMPORT(PQgetisnull);
  CALVE_IMPORT(PQgetlength);
  CALVE_IMPORT(PQgetvalue);
  CALVE_IMPORT(PQisBusy);
  CALVE_IMPORT(PQnfields);
  CALVE_IMPORT(PQntuples);
  CALVE_IMPORT(PQresultErrorField);
  CALVE_IMPORT(PQresultStatus);
  CALVE_IMPORT(PQsendPrepare);
  CALVE_IMPORT(PQsendQuery);
  CALVE_IMPORT(PQsendQueryParams);
  CALVE_IMPORT(PQsendQueryPrepared);
  CALVE_IMPORT(PQsetChunkedRowsMode);
  CALVE_IMPORT(PQsetErrorVerbosity);
  CALVE_IMPORT(PQsetNoticeProcessor);
  CALVE_IMPORT(PQsetnonblocking);
  CALVE_IMPORT(PQsocket);
  CALVE_IMPORT(PQstatus);
};

const Client& LoadClient() {
  static const Client kClient;
  return kClient;
}

Properties Keywords(const Settings& settings, const Endpoint& endpoint) {
  constexpr std::array kTlsModes{"disable", "prefer", "require", "verify-ca", "verify-full"};
  // libpq skips an empty value.
  Properties keywords = settings.keywords;
  keywords.insert({{"host", endpoint.host},
                   {"port", std::to_string(endpoint.port)},
                   {"dbname", settings.database},
                   {"user", settings.user.value_or("")},
                   {"password", settings.password.value_or("")},
                   {"sslmode", kTlsModes[std::to_underlying(settings.tls)]},
                   {"sslrootcert", settings.authorities},
                   {"sslcert", settings.certificate},
                   {"sslkey", settings.key},
                   {"gssencmode", "disable"},
                   {"client_encoding", "UTF8"},
                   {"fallback_application_name", "Calve"}});
  return keywords;
}

// The type that the JDBC driver sends a value as. With zero, it is that of its column.
Oid ParameterOid(const plan::DataType& type, const Conventions& conventions) {
  using enum plan::TypeKind;
  struct Oids {
    plan::TypeKind kind;
    Oid single;
    Oid array;
  };
  constexpr auto kOids = std::to_array<Oids>({{kBoolean, 16, 1000},
                                              {kByte, 23, 1005},
                                              {kShort, 23, 1005},
                                              {kInt, 23, 1007},
                                              {kLong, 20, 1016},
                                              {kFloat, 700, 1021},
                                              {kDouble, 701, 1022},
                                              {kDecimal, 1700, 1231},
                                              {kString, 1043, 1009},
                                              {kBinary, 17, 1001},
                                              {kDate, 0, 1182},
                                              {kTimestamp, 0, 1185},
                                              {kTimestampNtz, 0, 1115}});
  const auto* found = std::ranges::find(kOids, InnermostType(type).kind(), &Oids::kind);
  if (found == kOids.end() || (type.is(kString) && conventions.strings_have_no_type)) {
    return 0;
  }
  return type.is(kArray) ? found->array : found->single;
}

class PostgresConnection final : public Connection {
 public:
  PostgresConnection(const Settings& settings, const Endpoint& endpoint,
                     const CancelCheck& is_canceled)
      : settings_(settings), channel_(settings, endpoint, is_canceled) {}

  void Open(const Properties& keywords) {
    std::vector<const char*> names;
    std::vector<const char*> values;
    for (const auto& [name, value] : keywords) {
      names.push_back(name.c_str());
      values.push_back(value.c_str());
    }
    names.push_back(nullptr);
    handle_.reset(client_.PQconnectStartParams(names.data(), values.data(), /*expand_dbname=*/0));
    if (client_.PQstatus(handle_.get()) == CONNECTION_BAD) {
      throw Failure();
    }
    client_.PQsetNoticeProcessor(handle_.get(), [](void*, const char*) {}, nullptr);
    client_.PQsetErrorVerbosity(handle_.get(), PQERRORS_TERSE);
    for (auto step = PGRES_POLLING_WRITING; step != PGRES_POLLING_OK;
         step = client_.PQconnectPoll(handle_.get())) {
      if (step == PGRES_POLLING_FAILED || !Wait(step == PGRES_POLLING_READING)) {
        throw Failure();
      }
    }
    channel_.MarkOpen();
    client_.PQsetnonblocking(handle_.get(), 1);
    Run(Format(
        "SET DateStyle = ISO; SET extra_float_digits = 3; SET bytea_output = hex; SET TIME ZONE {}",
        ZoneLiteral(Vendor::kPostgres, settings_.conventions.local_zone)));
  }

  std::vector<Column> Describe(const std::string& query) override {
    Start(query);
    std::vector<PostgresField> fields;
    while (NextResult()) {
      const PGresult* result = result_.get();
      fields.clear();
      for (int i = 0; i < client_.PQnfields(result); ++i) {
        fields.push_back({client_.PQfname(result, i), client_.PQftype(result, i),
                          client_.PQfmod(result, i), client_.PQftable(result, i),
                          client_.PQftablecol(result, i)});
      }
    }
    std::vector<Column> columns;
    columns.reserve(fields.size());
    for (const PostgresField& field : fields) {
      columns.push_back(PostgresColumn(field, settings_.conventions, *this));
    }
    return columns;
  }

  void Start(const std::string& statement) override {
    CheckText(statement);
    prepared_text_.clear();
    if (client_.PQsendQuery(handle_.get(), statement.c_str()) != 1 ||
        client_.PQsetChunkedRowsMode(handle_.get(), kRowsPerResult) != 1) {
      throw Failure();
    }
    Flush();
  }

  bool Fetch(const RowConsumer& consume) override {
    do {
      while (next_row_ < row_count_) {
        ReadRow(next_row_++);
        if (!consume(row_)) {
          return true;
        }
      }
    } while (NextResult());
    return false;
  }

  void Execute(const std::string& statement, std::span<const Parameter> parameters) override {
    if (statement != prepared_text_) {
      Prepare(statement, parameters);
    }
    std::vector<const char*> values;
    std::vector<int> lengths;
    std::vector<int> are_binary;
    for (const auto& [type, text] : parameters) {
      values.push_back(text.data());
      lengths.push_back(static_cast<int>(std::min<size_t>(text.size(), INT32_MAX)));
      are_binary.push_back(type->is(plan::TypeKind::kBinary) ? 1 : 0);
    }
    Complete(client_.PQsendQueryPrepared(handle_.get(), "", static_cast<int>(values.size()),
                                         values.data(), lengths.data(), are_binary.data(), 0));
  }

  SmallResult Query(const std::string& statement, std::span<const std::string> texts) override {
    prepared_text_.clear();
    const std::vector<Oid> types(texts.size(), ParameterOid(plan::TypeKind::kString, {}));
    std::vector<const char*> values;
    values.reserve(texts.size());
    for (const std::string& text : texts) {
      values.push_back(text.c_str());
    }
    if (client_.PQsendQueryParams(handle_.get(), statement.c_str(), static_cast<int>(texts.size()),
                                  types.data(), values.data(), nullptr, nullptr, 0) != 1) {
      throw Failure();
    }
    Flush();
    SmallResult small;
    while (NextResult()) {
      const std::string_view count = client_.PQcmdTuples(result_.get());
      std::from_chars(count.begin(), count.end(), small.changed_rows);
      while (next_row_ < row_count_) {
        ReadRow(next_row_++);
        small.rows.emplace_back(row_.begin(), row_.end());
      }
    }
    return small;
  }

  std::string refusal_state() const override {
    const auto field = [&](int code) {
      const char* text = client_.PQresultErrorField(result_.get(), code);
      return std::string(text != nullptr ? text : "");
    };
    // A FATAL one ends the connection, whatever became of its statement.
    return field(PG_DIAG_SEVERITY_NONLOCALIZED) == "ERROR" ? field(PG_DIAG_SQLSTATE) : "";
  }

 private:
  // libpq would send only the text before a NUL.
  void CheckText(const std::string& statement) const {
    if (statement.contains('\0')) {
      throw channel_.Failure("the statement holds a NUL character");
    }
  }

  void Prepare(const std::string& statement, std::span<const Parameter> parameters) {
    CheckText(statement);
    std::vector<Oid> types;
    types.reserve(parameters.size());
    for (const Parameter& parameter : parameters) {
      types.push_back(ParameterOid(*parameter.type, settings_.conventions));
    }
    Complete(client_.PQsendPrepare(handle_.get(), "", statement.c_str(),
                                   static_cast<int>(types.size()), types.data()));
    prepared_text_ = statement;
  }

  // Takes what a call that sends a request returned, and waits for the reply.
  void Complete(int was_sent) {
    if (was_sent != 1) {
      throw Failure();
    }
    Flush();
    Fetch([](Row) { return true; });
  }

  void Flush() {
    while (const int status = client_.PQflush(handle_.get())) {
      if (status < 0 || !Wait(/*to_read=*/false)) {
        throw Failure();
      }
    }
  }

  bool Wait(bool to_read) { return channel_.Wait(client_.PQsocket(handle_.get()), to_read); }

  bool NextResult() {
    result_.reset();
    next_row_ = 0;
    row_count_ = 0;
    while (client_.PQisBusy(handle_.get()) != 0) {
      if (!Wait(/*to_read=*/true) || client_.PQconsumeInput(handle_.get()) != 1) {
        throw Failure();
      }
    }
    result_.reset(client_.PQgetResult(handle_.get()));
    if (!result_) {
      if (client_.PQstatus(handle_.get()) != CONNECTION_OK) {
        throw Failure();
      }
      return false;
    }
    constexpr std::array kGood{PGRES_TUPLES_CHUNK, PGRES_TUPLES_OK, PGRES_COMMAND_OK,
                               PGRES_EMPTY_QUERY};
    if (!std::ranges::contains(kGood, client_.PQresultStatus(result_.get()))) {
      throw Failure();
    }
    row_count_ = client_.PQntuples(result_.get());
    row_.resize(client_.PQnfields(result_.get()));
    return true;
  }

  void ReadRow(int row) {
    const PGresult* result = result_.get();
    for (int i = 0; std::cmp_less(i, row_.size()); ++i) {
      const int length = client_.PQgetlength(result, row, i);
      const bool is_null = length == 0 && client_.PQgetisnull(result, row, i) != 0;
      row_[i] = is_null ? std::string_view()
                        : std::string_view(client_.PQgetvalue(result, row, i), length);
    }
  }

  Error Failure() const { return channel_.Failure(client_.PQerrorMessage(handle_.get())); }

  const Client& client_ = LoadClient();
  const Settings& settings_;
  Channel channel_;
  std::unique_ptr<PGconn, decltype(&PQfinish)> handle_{nullptr, client_.PQfinish};
  std::unique_ptr<PGresult, decltype(&PQclear)> result_{nullptr, client_.PQclear};
  // Of the unnamed statement, which a plain query discards.
  std::string prepared_text_;
  int next_row_ = 0;
  int row_count_ = 0;
  std::vector<std::string_view> row_;
};

}  // namespace

std::unique_ptr<Connection> ConnectToPostgres(const Settings& settings, const Endpoint& endpoint,
                                              const CancelCheck& is_canceled) {
  auto connection = std::make_unique<PostgresConnection>(settings, endpoint, is_canceled);
  connection->Open(Keywords(settings, endpoint));
  return connection;
}

}  // namespace calve::sources::database
