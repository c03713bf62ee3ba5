name: unlisted-result
about: Core banking answers 200 with a result that no table lists, once without posting and once after.
labels: [status]
steps:
  - fault: {link: core, at: received, do: status, status: 200, result: PENDING}
  - send: {as: not-posted}
  - fault: {link: core, at: committed, do: status, status: 200, result: PENDING}
  - send: {as: posted}
expect:
  not-posted: {postings: [0, 1]}
  posted: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
