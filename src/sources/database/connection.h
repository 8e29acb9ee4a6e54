#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sources/database/column.h"
#include "sources/database/settings.h"

namespace calve::sources::database {

// The server's text for each value. A NULL has no `data()`.
using Row = std::span<const std::string_view>;
// Returns whether it wants another row now. The row is valid only during the call.
using RowConsumer = std::function<bool(Row)>;

// A value for a statement. The text is followed by a NUL, and a NULL has no `data()`. A boolean is
// 0 or 1, a binary value its bytes, and anything else as the server reads it.
struct Parameter {
  const plan::DataType* type = nullptr;
  std::string_view text;
};

struct SmallResult {
  // With "" for NULL.
  std::vector<std::vector<std::string>> rows;
  // By an INSERT, an UPDATE or a DELETE that has parameters.
  int64_t changed_rows = 0;
};

// Asked while a connection waits for its server. True makes it throw OPERATION_CANCELED.
using CancelCheck = std::function<bool()>;

// For one thread at a time. After an error it can only be destroyed, which never waits for the
// rest of a result.
class Connection {
 public:
  virtual ~Connection() = default;

  // The columns of a query that gives no rows.
  virtual std::vector<Column> Describe(const std::string& query) = 0;

  virtual void Start(const std::string& statement) = 0;
  // Streams the started statement's rows. Returns false only once the server has said that there
  // are no more; a result that ends in any other way is an error.
  virtual bool Fetch(const RowConsumer& consume) = 0;

  // Runs one statement that gives no rows. It stays prepared until another is run in this way, and
  // its parameters must keep their types.
  virtual void Execute(const std::string& statement, std::span<const Parameter> parameters) = 0;

  // Runs one statement of any kind, with a text for each of its markers. None may hold a NUL.
  virtual SmallResult Query(const std::string& statement, std::span<const std::string> texts) = 0;

  // After an error: its SQLSTATE if the server refused the statement, or else empty.
  virtual std::string refusal_state() const = 0;

  // All the rows of a small result, with "" for NULL.
  std::vector<std::vector<std::string>> Run(const std::string& statement);
};

// To the first of the endpoints that accepts. The settings must outlive the connection.
std::unique_ptr<Connection> Connect(const Settings& settings, const CancelCheck& is_canceled);

// The zone of MySQL's dates with a time. This may ask the server.
TimeZone ZoneOfConnection(Connection& connection, const Conventions& conventions);

// Such as "MySQL at db.internal:3306".
std::string ServerName(Vendor vendor, const Endpoint& endpoint);

}  // namespace calve::sources::database
