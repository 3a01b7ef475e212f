"""Running the loop: `catch_up()`, its stages that span packages, the workers, and forgetting."""
