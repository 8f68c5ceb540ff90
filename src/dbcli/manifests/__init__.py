"""Study definitions: settings as data, validated into frozen types."""
