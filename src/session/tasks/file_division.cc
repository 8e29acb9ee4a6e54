#include <algorithm>
#include <ranges>

#include "common/variant.h"
#include "exec/csv/csv_source.h"
#include "session/export/ending.h"
#include "session/tasks/division.h"
#include "session/tasks/row_cuts.h"
#include "session/tasks/slice_storage.h"
#include "storage/location.h"
#include "storage/read_ahead.h"

namespace calve::session {
namespace {

template <typename Item>
std::vector<Item> ItemsOf(const std::vector<Item>& all, const Part& part) {
  return all.empty() ? all
                     : std::vector<Item>(all.begin() + static_cast<ptrdiff_t>(part.first),
                                         all.begin() + static_cast<ptrdiff_t>(part.end));
}

// Files go to tasks whole, but for large ones that can be cut.
class FileParts : public Divisible {
 public:
  FileParts(plan::SourcePtr source, std::shared_ptr<storage::Storage> storage,
            std::vector<storage::FileInfo> files)
      : source_(std::move(source)), storage_(std::move(storage)), files_(std::move(files)) {}

  bool ReadsSpool() const {
    return std::ranges::any_of(files_, [](const storage::FileInfo& file) {
      return file.location.starts_with("/proc/self/");
    });
  }

  std::vector<Part> Divide(const Sizing& sizing) final {
    std::vector<uint64_t> weights;
    uint64_t total = 0;
    for (const storage::FileInfo& file : files_) {
      total += weights.emplace_back(file.size * (IsCompressed(file) ? kCompression : 1));
    }
    const uint64_t bytes = sizing.BytesForEachTask(total);
    std::vector<Part> parts;
    size_t first = 0;
    const auto pack_up_to = [&](size_t end) {
      for (const Part& part : PackItems(std::span(weights).subspan(first, end - first), bytes)) {
        parts.push_back({first + part.first, first + part.end});
      }
      first = end + 1;
    };
    for (size_t file = 0; file < files_.size(); ++file) {
      const std::vector<FileSlice> slices = Slice(file, (files_[file].size + bytes / 2) / bytes);
      if (!slices.empty()) {
        pack_up_to(file);
      }
      for (const FileSlice& slice : slices) {
        parts.push_back({file, file + 1, slice, NameOf(file)});
      }
    }
    pack_up_to(files_.size());
    return parts;
  }

  Share ShareOf(const Part& part) const final {
    Share share{.slice = part.slice};
    for (const storage::FileInfo& file : ItemsOf(files_, part)) {
      AddBucket(*storage_, file.location, share.buckets);
      if (!storage::IsS3(file.location)) {
        share.local_files.push_back(file);
      }
    }
    Fill(part, share);
    return share;
  }

 protected:
  static void PassOnRejects(const Part& part, const TaskResult& result,
                            const formats::RejectHandler& handler) {
    for (formats::RejectedRows rows : result.rejected) {
      rows.block += uint64_t{part.first} << 32;
      handler(rows);
    }
  }

 private:
  std::vector<FileSlice> Slice(size_t file, uint64_t count) const {
    const std::optional<CutRule> rule = count > 1 ? RuleFor(file) : std::nullopt;
    return rule ? SliceFile(*storage_, files_[file], *rule, count) : std::vector<FileSlice>();
  }

  virtual bool IsCompressed(const storage::FileInfo& file) const {
    return EndingOf(file.location).codec != formats::csv::StreamCodec::kNone;
  }
  // Nothing for a file that one task must read.
  virtual std::optional<CutRule> RuleFor(size_t /*file*/) const { return std::nullopt; }
  virtual std::string NameOf(size_t file) const { return files_[file].location; }
  virtual void Fill(const Part& part, Share& share) const = 0;

  // What the subclasses refer to is its own.
  plan::SourcePtr source_;
  std::shared_ptr<storage::Storage> storage_;
  std::vector<storage::FileInfo> files_;
};

class CsvParts final : public FileParts {
 public:
  CsvParts(const plan::SourcePtr& source, const exec::CsvSource& csv, Session& session)
      : FileParts(source, session.storage(), storage::ToFileInfos(csv.spec().files)),
        csv_(csv),
        without_files_(csv.spec()) {
    without_files_.files.clear();
  }

  void Absorb(const Part& part, const TaskResult& result) const override {
    csv_.AddEmptyRows(result.empty_rows_read);
    PassOnRejects(part, result, csv_.spec().on_rejected);
  }

 private:
  // A load that takes rejects goes on after an unclosed quote, and so would not notice a bad cut.
  std::optional<CutRule> RuleFor(size_t file) const override {
    const formats::csv::ScanSpec& spec = csv_.spec();
    if (!spec.encoding.empty() || spec.on_rejected) {
      return std::nullopt;
    }
    return CutRule{spec.files[file].layout.dialect, spec.files[file].layout.data_offset};
  }

  std::string NameOf(size_t file) const override { return csv_.spec().files[file].name; }

  void Fill(const Part& part, Share& share) const override {
    CsvShare rows{without_files_,
                  {std::from_range, std::views::transform(csv_.schema(), &plan::Field::name)}};
    rows.spec.files = ItemsOf(csv_.spec().files, part);
    if (part.slice) {
      formats::csv::ScanFile& file = rows.spec.files.front();
      file.name = NameOfSlice(part);
      file.size = SizeOfSlice(*part.slice);
      if (part.slice->begin > 0) {
        file.layout.data_offset = kSliceMark.size();
        file.layout.first_line = 1;
      }
    }
    share.rows = std::move(rows);
  }

  const exec::CsvSource& csv_;
  formats::csv::ScanSpec without_files_;
};

// How a recipe's rows end, if they can be found without reading from the top.
std::optional<formats::csv::Dialect> DialectOfCuts(const exec::TextRecipe& recipe) {
  using Found = std::optional<formats::csv::Dialect>;
  const auto of_lines = [](bool are_rows, const std::string& line_end) {
    return are_rows && (line_end.empty() || line_end == "\n") ? Found(CutRule().dialect) : Found();
  };
  return Match(
      recipe.format,
      [&](const exec::CsvReading& csv) {
        return of_lines(!csv.dialect.multi_line, csv.dialect.line_end);
      },
      [&](const exec::SparkJsonText& json) {
        return of_lines(!json.reading.multi_line, json.line_end);
      },
      [&](const exec::LineText& text) { return of_lines(!text.takes_whole_files, text.line_end); },
      [](const exec::GlueCsvFiles& files) {
        const formats::csv::GlueDialect& glue = files.reading.dialect;
        return Found({glue.separator.back(), glue.quote, glue.escaper});
      },
      [](const auto& /*json*/) { return Found(); });
}

class TextParts final : public FileParts {
 public:
  TextParts(const plan::SourcePtr& source, const exec::TextScan& scan)
      : FileParts(source, scan.input.storage, storage::ToFileInfos(scan.input.files)),
        scan_(scan) {}

  void Absorb(const Part& part, const TaskResult& result) const override {
    if (const auto* json = std::get_if<exec::ExactJsonText>(&scan_.recipe->format)) {
      PassOnRejects(part, result, json->on_rejected);
    }
  }

 private:
  std::optional<CutRule> RuleFor(size_t file) const override {
    constexpr size_t kHeadBytes = 4 << 10;
    const std::optional<formats::csv::Dialect> dialect = DialectOfCuts(*scan_.recipe);
    if (!dialect || !scan_.input.encoding.empty()) {
      return std::nullopt;
    }
    // A framing's first chunk holds any header.
    const formats::text::Input head{.storage = scan_.input.storage,
                                    .files = {scan_.input.files[file]},
                                    .new_framing = scan_.input.new_framing,
                                    .chunk_bytes = kHeadBytes};
    formats::text::Chunk chunk;
    formats::text::ChunkQueue(head).Next(chunk);
    return CutRule{*dialect, kSliceMark.size() + chunk.block.size};
  }

  std::string NameOf(size_t file) const override { return scan_.input.files[file].name; }

  void Fill(const Part& part, Share& share) const override {
    std::vector<formats::text::File> files = ItemsOf(scan_.input.files, part);
    if (part.slice) {
      files.front().name = NameOfSlice(part);
      files.front().size = SizeOfSlice(*part.slice);
    }
    share.rows =
        TextShare{.files = files,
                  .encoding = scan_.input.encoding,
                  .partitions = {scan_.partitions.schema, ItemsOf(scan_.partitions.values, part)},
                  .schema = scan_.schema,
                  .recipe = RecipeFor(part, files),
                  .mode = scan_.mode,
                  .corrupt_column = scan_.corrupt_column};
  }

  exec::TextRecipe RecipeFor(const Part& part, std::span<const formats::text::File> files) const {
    const bool has_top = !part.slice || part.slice->begin == 0;
    if (const auto* all = std::get_if<exec::GlueCsvFiles>(&scan_.recipe->format)) {
      exec::GlueCsvFiles own{all->reading};
      own.reading.leading_rows = has_top ? own.reading.leading_rows : 0;
      for (size_t i = 0; i < files.size(); ++i) {
        own.columns_by_file[files[i].name] = all->columns_by_file.at(NameOf(part.first + i));
      }
      return {std::move(own)};
    }
    exec::TextRecipe recipe = *scan_.recipe;
    if (auto* csv = std::get_if<exec::CsvReading>(&recipe.format)) {
      csv->has_header = csv->has_header && has_top;
    }
    return recipe;
  }

  const exec::TextScan& scan_;
};

class ParquetParts final : public FileParts {
 public:
  ParquetParts(const plan::SourcePtr& source, const exec::ParquetListing& listing, bool names_files)
      : FileParts(source, listing.storage, storage::ToFileInfos(listing.files)),
        schema_(source->schema()),
        listing_(listing),
        names_files_(names_files) {}

 private:
  bool IsCompressed(const storage::FileInfo& /*file*/) const override { return true; }

  void Fill(const Part& part, Share& share) const override {
    share.names_files = names_files_;
    share.rows =
        ParquetShare{schema_,
                     ItemsOf(listing_.files, part),
                     {listing_.partitions.schema, ItemsOf(listing_.partitions.values, part)},
                     listing_.time_rules};
  }

  const plan::Schema& schema_;
  const exec::ParquetListing& listing_;
  bool names_files_;
};

// The form of a rejected row follows from all the files that its scan has.
bool RejectsDependOnFiles(const formats::csv::ScanSpec& spec) {
  return spec.on_rejected &&
         std::ranges::any_of(spec.files, [&](const formats::csv::ScanFile& file) {
           return file.layout.dialect.separator != spec.files.front().layout.dialect.separator ||
                  std::ranges::contains(file.fields, std::optional<size_t>());
         });
}

}  // namespace

OnTasks<DivisiblePtr> DivideFiles(Session& session, const plan::SourcePtr& source) {
  const plan::SourcePtr unnamed = exec::WithoutFileName(source);
  std::shared_ptr<FileParts> parts;
  if (const auto* csv = dynamic_cast<const exec::CsvSource*>(source.get())) {
    if (RejectsDependOnFiles(csv->spec())) {
      return std::unexpected(
          "--rejects joins the rows of files whose columns or separators differ");
    }
    parts = std::make_shared<CsvParts>(source, *csv, session);
  } else if (const exec::TextScan* scan = exec::FindTextScan(*source)) {
    parts = std::make_shared<TextParts>(source, *scan);
  } else if (const exec::ParquetListing* listing = exec::FindParquetListing(*unnamed)) {
    parts = std::make_shared<ParquetParts>(unnamed, *listing, unnamed != source);
  }
  if (parts && parts->ReadsSpool()) {
    return std::unexpected("only the driver can read its standard input or pipe");
  }
  return parts;
}

}  // namespace calve::session
