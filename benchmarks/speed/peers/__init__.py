"""What Assay is compared with. A peer that is running imports nothing of Assay."""
