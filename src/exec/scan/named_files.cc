#include <algorithm>

#include <duckdb/planner/expression/bound_reference_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>

#include "exec/scan/file_source.h"
#include "exec/scan/source_contents.h"

// A FileSource with one more column, which holds the name of each row's file.
namespace calve::exec {
namespace {

bool UsesColumn(const duckdb::Expression& condition, size_t position) {
  bool is_used = false;
  duckdb::ExpressionIterator::VisitExpression<duckdb::BoundReferenceExpression>(
      condition, [&](const duckdb::BoundReferenceExpression& column) {
        is_used = is_used || column.index == position;
      });
  return is_used;
}

plan::Schema WithNameColumn(plan::Schema schema) {
  schema.push_back({"_file", plan::TypeKind::kString, false});
  return schema;
}

class NamedFiles final : public FileList {
 public:
  NamedFiles(const FileSource& source, std::unique_ptr<FileList> files)
      : source_(source), files_(std::move(files)) {}

  size_t size() const override { return files_->size(); }
  uint64_t RowCount(size_t file) const override { return files_->RowCount(file); }
  iceberg::ScanCounts counts() const override { return files_->counts(); }

  FilePlan Open(duckdb::ClientContext& client, size_t file,
                std::span<const size_t> columns) const override {
    const auto name = std::ranges::find(columns, source_.schema().size());
    if (name == columns.end()) {
      return files_->Open(client, file, columns);
    }
    // Another column holds the place, so that the file is opened.
    const auto place = name - columns.begin();
    std::vector<size_t> own(std::from_range, columns);
    own[place] = 0;
    FilePlan plan = files_->Open(client, file, own);
    // A file that its partition values rule out is not opened.
    if (plan.file) {
      plan.columns[place] = Conversion::Constant(source_.NameOfFile(plan.file->location()));
    }
    return plan;
  }

 private:
  const FileSource& source_;
  std::unique_ptr<FileList> files_;
};

class NamedSource final : public FileSource {
 public:
  explicit NamedSource(std::shared_ptr<const FileSource> source)
      : FileSource(WithNameColumn(source->schema())), source_(std::move(source)) {}

  plan::SourcePtr unnamed() const { return source_; }

  std::string Describe() const override { return source_->Describe(); }
  uint64_t EstimateRowCount() const override { return source_->EstimateRowCount(); }
  plan::SourcePtr WithFileName(const plan::SourcePtr& self) const override { return self; }

  std::unique_ptr<FileList> ListFiles(duckdb::ClientContext& client,
                                      const Conditions& conditions) const override {
    Conditions own = conditions;
    std::erase_if(own, [&](const auto& condition) {
      return UsesColumn(*condition, source_->schema().size());
    });
    return std::make_unique<NamedFiles>(*source_, source_->ListFiles(client, own));
  }

 private:
  std::shared_ptr<const FileSource> source_;
};

}  // namespace

plan::SourcePtr WithoutFileName(const plan::SourcePtr& source) {
  const auto* named = dynamic_cast<const NamedSource*>(source.get());
  return named != nullptr ? named->unnamed() : source;
}

plan::SourcePtr FileSource::WithFileName(const plan::SourcePtr& self) const {
  return std::make_shared<NamedSource>(std::static_pointer_cast<const FileSource>(self));
}

}  // namespace calve::exec
