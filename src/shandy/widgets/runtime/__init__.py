"""What every widget runs on: settings, jobs, and the talk with the browser."""
