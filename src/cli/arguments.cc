#include "cli/arguments.h"

// This is the only file that includes CLI11, which is slow to compile.
#include <CLI/CLI.hpp>

namespace calve::cli {
namespace {

void AddRepeated(CLI::App& command, const std::string& flag, std::vector<std::string>& values,
                 const std::string& form, const std::string& help) {
  command
      .add_option_function<std::string>(
          flag, [&values](const std::string& value) { values.push_back(value); }, help)
      ->trigger_on_parse()
      ->type_name(form);
}

void AddText(CLI::App& command, const std::string& flag, std::optional<std::string>& value,
             const std::string& form, const std::string& help) {
  command
      .add_option_function<std::string>(
          flag, [&value](const std::string& given) { value = given; }, help)
      ->type_name(form);
}

void AddCommon(CLI::App& command, CommonArguments& common) {
  command.option_defaults()->group("Common options");
  command.add_option("--warehouse", common.warehouse)
      ->envname("CALVE_WAREHOUSE")
      ->option_text("DIR")
      ->description("Where the default catalog is (default: $CALVE_WAREHOUSE, or ./warehouse)");
  AddText(command, "--catalog", common.catalog, "glue", "Make AWS Glue the default catalog");
  command.get_option("--catalog")->check(CLI::IsMember({"glue"}).description(""));
  AddRepeated(command, "--conf", common.settings, "KEY=VALUE",
              "A Spark or Iceberg setting; repeatable");
  AddText(command, "--properties-file", common.properties_file, "FILE",
          "Settings in the form of spark-defaults.conf, which --conf overrides");
  command
      .add_option_function<int>(
          "--threads", [&common](int threads) { common.threads = threads; },
          "How many threads to use (default: all cores)")
      ->check(CLI::Range(1, 4096))
      ->option_text("N");
  AddText(command, "--memory-limit", common.memory_limit, "SIZE",
          "Memory to use before spilling to disk, such as 512m or 4g");
}

void AddRay(CLI::App& command, CommonArguments& common) {
  AddText(command, "--ray", common.ray, "ADDRESS",
          "Run writes as tasks on this Ray cluster, or on a `local` one");
}

CLI::App* AddIngest(CLI::App& app, IngestArguments& ingest) {
  CLI::App* command =
      app.add_subcommand("ingest", "Load files, or a database's table, into a table");
  command->usage("Usage: calve ingest [OPTIONS] SOURCE... TABLE");
  command->footer("Example: calve ingest 'orders/*.csv.gz' shop.orders --partition-by 'days(at)'");
  command
      ->add_option("ARGUMENTS", ingest.sources,
                   "Files, folders, globs, - for standard input, or mysql://HOST/DATABASE/TABLE "
                   "or postgresql://...; then the table, which is created if need be")
      ->option_text(" ");
  command
      ->add_option("--mode", ingest.mode,
                   "append (default), overwrite, overwrite-partitions or upsert")
      ->check(CLI::IsMember({"append", "overwrite", "overwrite-partitions", "upsert"}))
      ->option_text("MODE");
  AddRepeated(*command, "--key", ingest.keys, "COLS",
              "For upsert: the columns that identify a row, as in 'region,id'");
  command->add_flag("--merge-schema", ingest.merge_schema,
                    "Give the table the input's columns that it lacks");
  AddText(*command, "--schema", ingest.schema, "DDL",
          "The input's columns, as in 'id BIGINT, name STRING' (default: inferred)");
  AddText(*command, "--partition-by", ingest.partition_by, "EXPRS",
          "A new table's partitioning, as in 'days(at), bucket(16, id)'");
  AddRepeated(*command, "--map", ingest.mappings, "FROM:TO[:TYPE]",
              "Rename and cast a column, or drop it with FROM:; repeatable");
  AddText(*command, "--where", ingest.where, "SQL", "Load only the rows that meet this condition");
  AddRepeated(*command, "--option", ingest.options, "KEY=VALUE",
              "A reader's option, such as sep=';' or header=false; repeatable");
  AddText(*command, "--bookmark", ingest.bookmark, "NAME",
          "Load only the files or rows that no load under this name has loaded");
  AddText(*command, "--rejects", ingest.rejects, "PATH",
          "Keep bad rows in this file or folder, with their reasons, and load the rest");
  command->add_flag("--dry-run", ingest.dry_run,
                    "Show the layout, the types and the first rows, check all, and write nothing");
  command->callback([&ingest] {
    if (ingest.rejects == "") {
      throw CLI::ValidationError("--rejects takes a file or a folder");
    }
    if (ingest.sources.size() < 2) {
      throw CLI::ValidationError("ingest takes at least one SOURCE and then the TABLE");
    }
    ingest.table = ingest.sources.back();
    ingest.sources.pop_back();
  });
  return command;
}

CLI::App* AddExport(CLI::App& app, ExportArguments& arguments, std::vector<std::string>& places) {
  CLI::App* command =
      app.add_subcommand("export", "Write a table or a query as CSV, JSON or Parquet");
  command->usage(
      "Usage: calve export [OPTIONS] TABLE DEST\n       calve export [OPTIONS] --query SQL DEST");
  command->footer("Example: calve export shop.orders orders.parquet");
  command
      ->add_option("ARGUMENTS", places,
                   "The table, unless --query is given; then a file, or - for standard output")
      ->option_text(" ");
  AddText(*command, "--query", arguments.query, "SQL", "Write this query's rows");
  AddText(*command, "--format", arguments.format, "FORMAT",
          "csv, json or parquet (default: by the ending of DEST, and csv for -)");
  command->get_option("--format")->check(CLI::IsMember({"csv", "json", "parquet"}).description(""));
  AddRepeated(*command, "--option", arguments.options, "KEY=VALUE",
              "A writer's option, such as sep=';' or header=false; repeatable");
  command->add_flag("--spreadsheet", arguments.spreadsheet,
                    "For CSV: put ' before text that a spreadsheet would run as a formula");
  command->callback([&arguments, &places] {
    if (places.size() != (arguments.query ? 1 : 2)) {
      throw CLI::ValidationError("export takes TABLE DEST, or --query SQL DEST");
    }
    arguments.destination = places.back();
    if (!arguments.query) {
      arguments.table = places.front();
    }
  });
  return command;
}

CLI::App* AddSql(CLI::App& app, SqlArguments& sql) {
  CLI::App* command = app.add_subcommand("sql", "Run Spark SQL, or open a shell");
  command->usage("Usage: calve sql [OPTIONS] [-e SQL | -f FILE]");
  command->footer("Without -e or -f it reads standard input, as a shell if that is a terminal.");
  AddText(*command, "-e", sql.text, "SQL", "Statements, separated by semicolons");
  AddText(*command, "-f", sql.file, "FILE", "A file of statements");
  command->get_option("-e")->excludes("-f");
  AddText(*command, "--database", sql.database, "NAME", "The namespace to start in");
  command
      ->add_option("--format", sql.format,
                   "table (default), csv, json (an object per row) or record (one per statement)")
      ->check(CLI::IsMember({"table", "csv", "json", "record"}))
      ->option_text("FORMAT");
  command->add_option("--dialect", sql.dialect, "The SQL dialect: spark (default) or athena")
      ->check(CLI::IsMember({"spark", "athena"}))
      ->option_text("NAME");
  command->add_flag("--keep-going", sql.keep_going, "Go on after a statement fails");
  return command;
}

CLI::App* AddVerify(CLI::App& app, VerifyArguments& verify) {
  CLI::App* command = app.add_subcommand("verify", "Check a table's metadata against its files");
  command->usage("Usage: calve verify [OPTIONS] TABLE");
  command->footer("It changes nothing, and exits with 1 if it finds a problem.");
  command->add_option("TABLE", verify.table, "The table")->required()->option_text(" ");
  command->add_option("--format", verify.format, "text (default), csv or json")
      ->check(CLI::IsMember({"text", "csv", "json"}))
      ->option_text("FORMAT");
  return command;
}

void AddListFormat(CLI::App& command, std::string& format) {
  command.add_option("--format", format, "table (default), csv or json (an object per row)")
      ->check(CLI::IsMember({"table", "csv", "json"}))
      ->option_text("FORMAT");
}

CLI::App* AddBookmark(CLI::App& app, BookmarkArguments& bookmark) {
  CLI::App* command = app.add_subcommand("bookmark", "Show or move a job's bookmark");
  command->usage("Usage: calve bookmark [OPTIONS] show|reset|rewind NAME");
  command->footer("Give the job's --warehouse or catalog settings, or --conf calve.state.dir=DIR.");
  command
      ->add_option("ACTION", bookmark.action,
                   "show its runs; reset it, so that all is read again; or rewind it by one run")
      ->required()
      ->check(CLI::IsMember({"show", "reset", "rewind"}))
      ->option_text(" ");
  command->add_option("NAME", bookmark.name, "The job's name, or that given to ingest --bookmark")
      ->required()
      ->option_text(" ");
  AddText(*command, "--to", bookmark.run, "RUN", "Rewind to the end of this run");
  AddListFormat(*command, bookmark.format);
  command->callback([&bookmark] {
    if (bookmark.run && bookmark.action != "rewind") {
      throw CLI::ValidationError("only rewind takes --to");
    }
  });
  return command;
}

CLI::App* AddRuns(CLI::App& app, RunsArguments& runs) {
  CLI::App* command = app.add_subcommand("runs", "List past runs of jobs, the newest first");
  command->usage("Usage: calve runs [OPTIONS] [JOB]");
  command->footer("Give the job's --warehouse or catalog settings, or --conf calve.state.dir=DIR.");
  AddText(*command, "JOB", runs.job, "", "Only the runs of the job of this name");
  command->add_option("--limit", runs.limit, "How many to list (default: 50)")
      ->check(CLI::PositiveNumber)
      ->option_text("N");
  AddListFormat(*command, runs.format);
  return command;
}

// The word after a flag that was not understood may be a secret, so only flags are repeated.
std::string DescribeFailure(const CLI::App* app, const CLI::Error& error) {
  std::string message = error.what();
  if (dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr) {
    const std::vector<std::string> extras = app->remaining(true);
    const std::string first = extras.empty() ? "" : extras.front();
    message = "unexpected argument " + first.substr(0, first.find('='));
  }
  const auto commands = app->get_subcommands();
  const std::string command = commands.empty() ? "" : " " + commands.front()->get_name();
  return "error: " + message + "\nhint: See `" + app->get_name() + command + " --help`.\n";
}

}  // namespace

std::variant<Arguments, int> ParseArguments(int count, const char* const* words) {
  CLI::App app("Calve runs ETL into Apache Iceberg, without a JVM.", "calve");
  app.usage("Usage: calve COMMAND [OPTIONS]");
  app.footer("`calve COMMAND --help` describes a command.");
  app.set_version_flag("--version", "calve " CALVE_VERSION, "Print the version");
  app.failure_message(DescribeFailure);
  app.require_subcommand(0, 1);

  Arguments arguments;
  IngestArguments ingest;
  ExportArguments exported;
  std::vector<std::string> export_places;
  SqlArguments sql;
  VerifyArguments verify;
  BookmarkArguments bookmark;
  RunsArguments runs;
  const std::array commands{AddIngest(app, ingest),     AddExport(app, exported, export_places),
                            AddSql(app, sql),           AddVerify(app, verify),
                            AddBookmark(app, bookmark), AddRuns(app, runs)};
  for (CLI::App* command : commands) {
    AddCommon(*command, arguments.common);
    command->group("Commands");
  }
  for (const char* name : {"ingest", "export", "sql"}) {
    AddRay(*app.get_subcommand(name), arguments.common);
  }
  // Only for the help: main hands these to other programs before it comes here.
  app.add_subcommand("run", "Run a PySpark script")->group("Commands");
  app.add_subcommand("check", "List what a script needs and Calve lacks")->group("Commands");
  app.add_subcommand("serve", "Serve Spark Connect clients")->group("Commands");
  try {
    app.parse(count, words);
    if (app.get_subcommands().empty()) {
      throw CLI::ValidationError(
          "a command is needed: ingest, export, sql, verify, run, runs, bookmark or serve");
    }
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kDone : kWrongUsage;
  }
  if (commands[0]->parsed()) {
    arguments.command = std::move(ingest);
  } else if (commands[1]->parsed()) {
    arguments.command = std::move(exported);
  } else if (app.got_subcommand("verify")) {
    arguments.command = std::move(verify);
  } else if (app.got_subcommand("bookmark")) {
    arguments.command = std::move(bookmark);
  } else if (app.got_subcommand("runs")) {
    arguments.command = std::move(runs);
  } else {
    arguments.command = std::move(sql);
  }
  return arguments;
}

std::variant<ServeArguments, int> ParseServeArguments(int count, const char* const* words) {
  CLI::App app("Serve Spark Connect clients", "calve serve");
  app.usage("Usage: calve serve [OPTIONS]");
  app.footer("Any host but loopback needs TLS, and a token in $SPARK_CONNECT_AUTHENTICATE_TOKEN.");
  app.failure_message(DescribeFailure);

  ServeArguments serve;
  app.add_option("--host", serve.host, "The address to listen on (default: localhost)")
      ->option_text("HOST");
  app.add_option("--port", serve.port, "The port, or 0 for any free one (default: 15002)")
      ->check(CLI::Range(0, 65535))
      ->option_text("N");
  AddText(app, "--tls-cert", serve.tls_certificate, "FILE",
          "The server's certificate chain, as PEM");
  AddText(app, "--tls-key", serve.tls_key, "FILE", "Its private key, as PEM");
  app.get_option("--tls-cert")->needs("--tls-key");
  app.get_option("--tls-key")->needs("--tls-cert");
  app.add_option("--session-timeout", serve.session_timeout,
                 "End a session that is idle this long, or never for 0 (default: 3600)")
      ->check(CLI::NonNegativeNumber)
      ->option_text("SECONDS");
  AddText(app, "--python", serve.python, "PROGRAM",
          "Run clients' Python functions, as this user, with this interpreter (default: refuse)");
  AddText(app, "--private", serve.private_socket, "SOCKET", "");
  app.get_option("--private")->group("");
  AddCommon(app, serve.common);
  AddRay(app, serve.common);
  app.get_option("--ray")->needs("--private")->group("");
  try {
    app.parse(count, words);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kDone : kWrongUsage;
  }
  return serve;
}

}  // namespace calve::cli
