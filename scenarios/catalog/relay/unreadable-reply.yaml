name: unreadable-reply
about: A proxy's error page with status 200 takes the place of the reply, once without posting and once after.
labels: [status]
steps:
  - fault: {link: core, at: received, do: status, status: 200, body: <html>Down for maintenance</html>}
  - send: {as: not-posted}
  - fault: {link: core, at: committed, do: status, status: 200, body: <html>Session expired</html>}
  - send: {as: posted}
expect:
  not-posted: {postings: [0, 1]}
  posted: {outcome: [unknown, posted], code: [E901, 0000], calls: 1, postings: 1}
