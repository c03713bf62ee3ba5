<?xml version="1.0" encoding="UTF-8"?>
<!-- generator: indoubt -->
<testsuites name="indoubt.defect:textbook" tests="4" failures="3" errors="0" skipped="0" time="42.957">
  <testsuite name="indoubt.defect:textbook" tests="4" failures="3" errors="0" skipped="0" time="42.957" timestamp="2027-01-02T13:07:20">
    <properties>
      <property name="Verdict" value="FAIL (4 of 54 scenarios)"></property>
      <property name="Target" value="defect:textbook, a system built into indoubt"></property>
      <property name="Digest" value="sha256:dc84c2adb06aac9ba2c9e65a4422630984dbec73c741593a57fde85ff16ff77e"></property>
      <property name="Digest of" value="the indoubt executable"></property>
      <property name="Commit" value="not recorded"></property>
      <property name="Change" value="not recorded"></property>
      <property name="Operator" value="ci"></property>
      <property name="CI run" value="not recorded"></property>
      <property name="Started" value="2027-01-02 13:07:20 UTC"></property>
      <property name="Ended" value="2027-01-02 13:08:03 UTC, after 43.0 s"></property>
      <property name="Seed" value="1"></property>
      <property name="Tool" value="indoubt run, version v0.0.0 commit 6bef6f53e28e"></property>
      <property name="Signing key" value="sha256:80ac1769fc357b21d8e7754313186ab44701ed15be033adbd53a07f4fbf55900"></property>
    </properties>
    <testcase classname="indoubt.defect:textbook" name="healthy-sync" time="5.504"></testcase>
    <testcase classname="indoubt.defect:textbook" name="hold-posts" time="10.198">
      <failure message="wrong-budget: The budget of account &#34;alice-USD&#34; stands at 665.82 USD after 8.0 s to catch up, against the true 345.82 USD." type="wrong-budget"><![CDATA[wrong-budget: The budget of account "alice-USD" stands at 665.82 USD after 8.0 s to catch up, against the true 345.82 USD.
lost-event: The ledger removed the hold "txn_hold" (320.00 USD), and no event says so after 8.0 s to catch up.
again: indoubt run --target defect:textbook --only '^hold-posts$' --seed 1]]></failure>
      <system-out><![CDATA[{"time":"2027-01-02T13:07:43.607392451Z","level":"INFO","msg":"serving","address":"127.0.0.1:18054","roles":["receiver","worker","publisher","consumer"]}]]></system-out>
    </testcase>
    <testcase classname="indoubt.defect:textbook" name="hold-sent-again-after-posting" time="5.223">
      <failure message="extra-transaction: The ledger held the hold &#34;txn_hold&#34; (320.00 USD) beside &#34;txn_stay&#34; (345.82 USD), which replaces it. Together they show 665.82 USD, against the true 345.82 USD." type="extra-transaction"><![CDATA[extra-transaction: The ledger held the hold "txn_hold" (320.00 USD) beside "txn_stay" (345.82 USD), which replaces it. Together they show 665.82 USD, against the true 345.82 USD.
extra-transaction: The provider removed the hold "txn_hold" (320.00 USD), and the ledger took it in again when it was sent once more.
wrong-budget: The budget of account "alice-USD" stands at 985.82 USD at the end, against the true 345.82 USD.
again: indoubt run --target defect:textbook --only '^hold-sent-again-after-posting$' --seed 1]]></failure>
      <system-out><![CDATA[{"time":"2027-01-02T13:07:34.832891711Z","level":"INFO","msg":"serving","address":"127.0.0.1:11294","roles":["receiver","worker","publisher","consumer"]}]]></system-out>
    </testcase>
    <testcase classname="indoubt.defect:textbook" name="redis-reset" time="9.92">
      <failure message="wrong-budget: The budget of account &#34;alice-USD&#34; stands at 665.82 USD after 8.0 s to catch up, against the true 345.82 USD." type="wrong-budget"><![CDATA[wrong-budget: The budget of account "alice-USD" stands at 665.82 USD after 8.0 s to catch up, against the true 345.82 USD.
lost-event: The ledger removed the hold "txn_hold" (320.00 USD), and no event says so after 8.0 s to catch up.
again: indoubt run --target defect:textbook --only '^redis-reset$' --seed 1]]></failure>
      <system-out><![CDATA[{"time":"2027-01-02T13:07:53.156177233Z","level":"INFO","msg":"serving","address":"127.0.0.1:13744","roles":["receiver","worker","publisher","consumer"]}
{"time":"2027-01-02T13:07:53.755667043Z","level":"WARN","msg":"going on without Redis","for":30000000000,"error":"read tcp 127.0.0.1:36396->127.0.0.1:37009: read: connection reset by peer"}]]></system-out>
    </testcase>
  </testsuite>
</testsuites>
