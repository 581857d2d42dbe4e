"""A team that uses every key of the file format."""

from agents_app.spec.yaml_form import load_team

EVERY_PART_YAML = """\
slug: every
name: Every part
entry: front
instructions: The customer's tier is {{ context.tier }}.
context:
  - {name: tier, type: choice, choices: [standard, premium], default: standard}
  - {name: stage, set_by: [handoff, shop]}
  - {name: seat, description: Such as 12A, set_by: [model]}
  - {name: items, type: number, set_by: [model]}
  - {name: is_new, type: yes_no, default: yes}
routes:
  - {name: Lawyers, keywords: [lawyer, 律师], patterns: ['sue\\b'], to_person: true}
  - name: Premium in Chinese
    language: zh
    when: tier is premium
    while_with: [front]
    to: money
    sees: customer
    sets: {stage: vip}
rules:
  - {name: Words, stage: input, kind: keywords, terms: [darn], action: mask}
  - {name: Contacts, stage: tool_result, kind: personal_data, detects: [phone, email], action: mask}
  - {name: Long, stage: output, kind: length, limit: 2000, action: flag}
  - {name: Flood, stage: input, kind: flood, limit: 20, reply: Slow down., reply_zh: 请慢一点。}
  - {name: Tongues, stage: input, kind: language, languages: [zh, en], action: escalate}
  - name: Large
    stage: tool_arguments
    tools: [request_refund]
    kind: condition
    condition: amount > 900
    action: flag
agents:
  - slug: front
    name: Front
    instructions: Greet.
    model: small
    settings: {temperature: 0, top_p: 0.5, max_tokens: 500, reasoning_effort: low}
    reply_language: en
    tools: [set_context, escalate, open_ticket, search_help]
    consults:
      - {agent: money, description: Knows about money.}
    handoffs:
      - to: check
        description: For refunds.
        tool: start_refund
        when: handoff_count < 5
        sees: fields
        sets: {stage: refund}
        fields:
          - {name: reason, description: "Why: in (few) words"}
          - {name: priority, choices: [low, high]}
  - slug: check
    name: Check
    instructions: Look it up.
    must_hand_off: true
    tools: [get_order]
    handoffs:
      - {to: money, description: Always., sees: nested}
  - slug: money
    name: Money
    instructions: Refund.
    tools: [request_refund, escalate]
    output_schema: |
      {"type": "object", "properties": {"text": {"type": "string"}, "eta_days": {"type": "integer"}}}
    output_template: |
      {{ output.text }}
      It takes {{ output.eta_days }} days.
    output_template_zh: 需要 {{ output.eta_days }} 天。
    rules:
      - {name: Too soon, stage: output, kind: condition, condition: eta_days < 3, reply: 3 to 5 days.}
      - {name: Rude, stage: output, kind: judge, question: "Is it rude?", model: judge, action: escalate}
"""
EVERY_PART = load_team(EVERY_PART_YAML.encode())
