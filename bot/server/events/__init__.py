"""What only the App has to handle: deliveries, installations, and making up for those that were missed."""
