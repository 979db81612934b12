# Loaded into every Ruby process of a recorded command. Listens to RSpec and minitest beside the project's reporters.
module FeedbackRecording
  ONLY = File.read(File.join(__dir__, 'only'), encoding: 'UTF-8').split("\0")

  class << self
    # Marks this process as the runner, so that whatever its tests start is left alone.
    def claim(reporter)
      return unless ENV.delete('FEEDBACK_RECORDING')

      @reporter = reporter
      @report = File.open(File.join(__dir__, "../reports/#{(Time.now.to_f * 1000).to_i}-#{Process.pid}.events"), 'a')
      @report.sync = true
    end

    def emit(reporter, status, file, names: [], error: nil)
      return unless @report && reporter.equal?(@reporter)

      failure = error && ["#{error.class}: #{error.message}", *(error.backtrace || []).grep_v(%r{/(gems|ruby)/}).map { |frame| "    at #{frame}" }]
      fields = { status: json(status), file: json(file && File.expand_path(file)), failure: json(failure&.join("\n")) }
      fields[:names] = "[#{names.map { |name| json(name) }.join(',')}]"
      @report.write("{#{fields.map { |key, value| "\"#{key}\":#{value}" }.join(',')}}\n")
    end

    # Loading the json gem here would clash with the version that Bundler picks.
    def json(text)
      plain = text.to_s.dup.force_encoding('UTF-8').scrub
      "\"#{plain.gsub(/["\\\x00-\x1f]/) { |character| format('\\u%04x', character.ord) }}\""
    end

    def wanted?(file)
      ONLY.empty? || ONLY.include?(File.expand_path(file.to_s))
    end

    def file_in(error)
      places = [error.message, *error.backtrace].map { |line| line[/\A(\S+\.rb):\d+/, 1] }
      places.compact.find { |file| file.match?(/(?:_spec|_test|(?:spec|test)_\w+)\.rb\z/) && !file.match?(%r{/(gems|ruby)/}) }
    end
  end

  module RSpecConfiguration
    def load_spec_files(*)
      files_to_run.select! { |file| FeedbackRecording.wanted?(file) } if ENV['FEEDBACK_RECORDING']
      super
    end
  end

  module RSpecReporter
    def start(*)
      FeedbackRecording.claim(self)
      ::RSpec.configuration.force(fail_fast: false)
      super
    end

    def notify_non_example_exception(error, *)
      FeedbackRecording.claim(self)
      FeedbackRecording.emit(self, 'unloaded', FeedbackRecording.file_in(error), error: error)
      super
    end

    def example_finished(example)
      result = example.execution_result
      # An example with no description is named after its matcher, or after its line if it fails before that.
      own = example.metadata[:description_args].empty? ? 'example' : example.description
      names = [*example.example_group.parent_groups.reverse.map(&:description), own]
      status = { passed: 'passed', failed: 'failed', pending: 'skipped' }.fetch(result.status, 'started')
      FeedbackRecording.emit(self, status, example.metadata[:rerun_file_path], names: names, error: result.exception)
      super
    end
  end

  module MinitestReporter
    def start(*)
      if FeedbackRecording.claim(self) && ONLY.any?
        ::Minitest::Runnable.runnables.select! do |suite|
          suite.runnable_methods.any? { |name| FeedbackRecording.wanted?(suite.instance_method(name).source_location&.first) }
        end
      end
      super
    end

    def record(result)
      group = result.respond_to?(:klass) ? result.klass : result.class.name
      file, = result.respond_to?(:source_location) ? result.source_location : result.method(result.name).source_location
      status = result.skipped? ? 'skipped' : result.passed? ? 'passed' : 'failed'
      # A spec's number changes when another is added above it.
      names = [group, result.name.sub(/\Atest_\d{4}_/, '')]
      FeedbackRecording.emit(self, status, file, names: names, error: result.failure&.error)
      super
    end
  end

  if ENV['FEEDBACK_RECORDING']
    listeners = {
      'RSpec::Core::Configuration' => RSpecConfiguration,
      'RSpec::Core::Reporter' => RSpecReporter,
      'Minitest::CompositeReporter' => MinitestReporter
    }
    name_of = Module.instance_method(:name)
    TracePoint.new(:end) do |point|
      listener = listeners[name_of.bind(point.self).call]
      point.self.prepend(listener) if listener
    end.enable

    # Minitest does not start if a file fails to load.
    at_exit do
      error = $!.is_a?(SystemExit) ? $!.cause : $!
      emit(self, 'unloaded', file_in(error), error: error) if error && file_in(error) && claim(self)
    end
  end
end
