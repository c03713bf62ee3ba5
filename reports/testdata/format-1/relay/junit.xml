<?xml version="1.0" encoding="UTF-8"?>
<!-- generator: indoubt -->
<testsuites name="indoubt.java-relay" tests="5" failures="1" errors="0" skipped="1" time="10.853">
  <testsuite name="indoubt.java-relay" tests="5" failures="1" errors="0" skipped="1" time="10.853" timestamp="2027-01-02T13:06:49">
    <properties>
      <property name="Verdict" value="FAIL (5 of 90 scenarios, with waivers)"></property>
      <property name="Target" value="java-relay (java-relay/target.yaml), not a built-in system"></property>
      <property name="Digest" value="sha256:cbaa895e802f6c6cf5083f2cd74c604be0f2534722f58eda03096452d5bc498f"></property>
      <property name="Digest of" value="target.yaml, Relay.class and java"></property>
      <property name="Commit" value="not recorded"></property>
      <property name="Change" value="not recorded"></property>
      <property name="Operator" value="ci"></property>
      <property name="CI run" value="not recorded"></property>
      <property name="Started" value="2027-01-02 13:06:49 UTC"></property>
      <property name="Ended" value="2027-01-02 13:07:00 UTC, after 10.9 s"></property>
      <property name="Seed" value="1"></property>
      <property name="Tool" value="indoubt run, version v0.0.0 commit 6bef6f53e28e"></property>
      <property name="Signing key" value="sha256:80ac1769fc357b21d8e7754313186ab44701ed15be033adbd53a07f4fbf55900"></property>
      <property name="Waiver 1" value="false-not-sent in reply-lost-after-commit-then-refused (applied): The hidden resend is switched off in the next release. Owner: payments-platform. Last day: 2027-03-31."></property>
      <property name="Waiver 2" value="unexpected in reply-lost-after-commit-then-refused (applied): It follows from the same resend. Owner: payments-platform. Last day: 2027-03-31."></property>
      <property name="Waiver 3" value="duplicate-transfer in reply-lost-after-commit (expired): Accepted while the core&#39;s contract was under review. Owner: payments-platform. Last day: 2026-12-15."></property>
    </properties>
    <testcase classname="indoubt.java-relay" name="late-commit" time="9.246"></testcase>
    <testcase classname="indoubt.java-relay" name="lookup-after-answer" time="0">
      <skipped message="the target does not claim &#34;lookup&#34;"></skipped>
    </testcase>
    <testcase classname="indoubt.java-relay" name="refused" time="6.023"></testcase>
    <testcase classname="indoubt.java-relay" name="reply-lost-after-commit-then-refused" time="5.922">
      <system-out><![CDATA[false-not-sent (waived): "rent" (50,000 KRW) was answered E902 (not sent), but core banking posted it 115 ms before that answer.
unexpected (waived): "rent" (50,000 KRW): expected E901 or 0000 (unknown or posted), 1 call, 1 posting; observed E902 (not sent), 1 call, 1 posting.
waiver: false-not-sent in reply-lost-after-commit-then-refused (applied): The hidden resend is switched off in the next release. Owner: payments-platform. Last day: 2027-03-31.
again: indoubt run --target java-relay/target.yaml --only '^reply-lost-after-commit-then-refused$' --seed 1]]></system-out>
    </testcase>
    <testcase classname="indoubt.java-relay" name="reply-lost-after-commit" time="5.074">
      <failure message="duplicate-transfer: &#34;rent&#34; (50,000 KRW) was posted twice. The relay called core banking again 35 ms after the connection was reset, and then answered 0000." type="duplicate-transfer"><![CDATA[duplicate-transfer: "rent" (50,000 KRW) was posted twice. The relay called core banking again 35 ms after the connection was reset, and then answered 0000.
duplicate-call: "rent" (50,000 KRW) reached core banking twice, and the channel sent it once. The relay called core banking again 35 ms after the connection was reset, and then answered 0000.
unexpected: "rent" (50,000 KRW): expected E901 or 0000 (unknown or posted), 1 call, 1 posting; observed 0000 (posted), 2 calls, 2 postings.
again: indoubt run --target java-relay/target.yaml --only '^reply-lost-after-commit$' --seed 1]]></failure>
      <system-out></system-out>
    </testcase>
  </testsuite>
</testsuites>
