const { only } = require('./shared.cjs')

// Jest 30 wants paths, and earlier versions objects. Each passes over the other kind.
module.exports = async (files) => ({
  filtered: files.filter((file) => only.includes(file)).flatMap((file) => [file, { test: file }]),
})
