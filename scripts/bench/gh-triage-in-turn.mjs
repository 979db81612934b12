// The plain way to triage, for comparison: a repo's two lists together, but its pages and the repos in turn.
const [apiUrl, ...repos] = process.argv.slice(2)
const headers = { authorization: `Bearer ${process.env.GH_TOKEN}` }

async function list(path) {
  const items = []
  for (let url = `${apiUrl}${path}?state=open&per_page=100`; url;) {
    const response = await fetch(url, { headers })
    items.push(...(await response.json()))
    url = /<([^>]+)>; rel="next"/.exec(response.headers.get('link') ?? '')?.[1]
  }
  return items
}

let open = 0
for (const repo of repos) {
  const [pulls, issues] = await Promise.all([list(`/repos/${repo}/pulls`), list(`/repos/${repo}/issues`)])
  open += pulls.length + issues.filter((item) => !item.pull_request).length
}
console.log(open)
