import { testRunners } from './expectations.js'
import { tool } from './sample.js'

// xUnit, NUnit and MSTest come only from NuGet. So the sample has a small adapter of its own, under the real
// `dotnet test`, its filter and its TRX logger.
const ADAPTER = `using System; using System.Collections.Generic; using System.Linq;
using Microsoft.VisualStudio.TestPlatform.ObjectModel;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;

[FileExtension(".dll"), DefaultExecutorUri(Id), ExtensionUri(Id)]
public class Adapter : ITestDiscoverer, ITestExecutor {
  const string Id = "executor://shop";
  public static void Main() {}
  public void Cancel() {}
  public void DiscoverTests(IEnumerable<string> sources, IDiscoveryContext c, IMessageLogger l, ITestCaseDiscoverySink s) {}
  public void RunTests(IEnumerable<TestCase> tests, IRunContext context, IFrameworkHandle handle) {}
  public void RunTests(IEnumerable<string> sources, IRunContext context, IFrameworkHandle handle) {
    var filter = context.GetTestCaseFilter(new[] { "FullyQualifiedName" }, _ => TestCaseProperties.FullyQualifiedName);
    foreach (var method in GetType().Assembly.GetTypes().Where(t => t.Namespace == "Shop").SelectMany(t => t.GetMethods()).Where(m => m.IsStatic)) {
      var test = new TestCase(method.DeclaringType.FullName + "." + method.Name, new Uri(Id), sources.First());
      if (filter?.MatchTestCase(test, _ => test.FullyQualifiedName) == false) continue;
      var result = new TestResult(test) { Outcome = method.Name == "Later" ? TestOutcome.Skipped : TestOutcome.Passed };
      try { method.Invoke(null, null); }
      catch (Exception error) { result.Outcome = TestOutcome.Failed; result.ErrorMessage = error.InnerException.Message; }
      handle.RecordResult(result);
    }
  }
}`

const testClass = (name: string, body: string) => `namespace Shop; public class ${name} { ${body} }`

testRunners([
  {
    runner: '.NET',
    path: tool('conda/lib/dotnet'),
    command: 'dotnet test --disable-build-servers',
    files: {
      'nuget.config': '<configuration><packageSources><clear/></packageSources></configuration>',
      'Shop.TestAdapter.csproj': `<Project Sdk="Microsoft.NET.Sdk">
      <PropertyGroup>
        <TargetFramework>net10.0</TargetFramework><IsTestProject>true</IsTestProject><OutputType>Exe</OutputType>
        <UseAppHost>false</UseAppHost><NuGetAudit>false</NuGetAudit><EnableNETAnalyzers>false</EnableNETAnalyzers>
      </PropertyGroup>
      <ItemGroup>
        <Reference Include="$(MSBuildToolsPath)/testhost.dll"/>
        <Reference Include="$(MSBuildToolsPath)/Microsoft.VisualStudio.TestPlatform.ObjectModel.dll"/>
      </ItemGroup>
    </Project>`,
      'Adapter.cs': ADAPTER,
      'CartTests.cs': testClass(
        'CartTests',
        `public static void Adds() {}
      public static void Totals() { throw new System.Exception("Expected 42, but was 41"); }
      public static void Later() {}`,
      ),
      'PageTests.cs': testClass('PageTests', 'public static void Turns() {}'),
    },
    results: [
      'passed CartTests.cs: Shop.CartTests > Adds',
      'failed CartTests.cs: Shop.CartTests > Totals',
      'skipped CartTests.cs: Shop.CartTests > Later',
      'passed PageTests.cs: Shop.PageTests > Turns',
    ],
    unloadable: { 'BrokenTests.cs': testClass('BrokenTests', 'public static void Loads() { Missing(); }') },
    narrowTo: 'PageTests.cs',
  },
])
