import { readdirSync } from 'node:fs'

/** The distribution's plugins and libraries, so that Maven needs no network. */
const MAVEN_REPO = '/usr/share/maven-repo'

export const MAVEN_SETTINGS = `<settings><mirrors>
  <mirror><id>distribution</id><mirrorOf>*</mirrorOf><url>file://${MAVEN_REPO}</url></mirror>
</mirrors></settings>`

function plugin(name: string) {
  const versions = readdirSync(`${MAVEN_REPO}/org/apache/maven/plugins/maven-${name}-plugin`)
  const newest = versions.sort((a, b) => a.localeCompare(b, 'en', { numeric: true })).at(-1)
  return `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${newest}</version></plugin>`
}

export const pom = (name: string, more = '') => `<project><modelVersion>4.0.0</modelVersion>
  <groupId>shop</groupId><artifactId>${name}</artifactId><version>1</version>${more}
  <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
  <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
  <build><plugins>${['resources', 'compiler', 'surefire'].map(plugin).join('')}</plugins></build>
</project>`

export const javaTest = (name: string, body: string) =>
  `package shop;\nimport org.junit.*;\npublic class ${name} {\n${body}\n}`
