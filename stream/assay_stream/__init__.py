"""The Kafka job: posts in, verdicts out."""
