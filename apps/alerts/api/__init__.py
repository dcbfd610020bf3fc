"""REST for the inbox, what is watched for, and where alerts are sent."""
