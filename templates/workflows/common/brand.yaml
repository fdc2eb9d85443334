# How your deliverables look and sound. Every key is optional.

# Fill in these three before you send an email. Marketing mail must carry
# a postal address and an unsubscribe link, and a build warns until it does.
company_name:  # such as Nudge
address:       # such as 12 Example Street, Portland, OR 97201
sender:        # mailchimp, klaviyo, sendgrid, brevo, hubspot, kit, buttondown or listmonk

# The look. Changing it calls no model.
primary_color: "#1F4FD8"
# font_family: Inter, Helvetica, Arial, sans-serif
# logo_url: https://example.com/logo.png

# The sound. Changing the voice has the drafts revised.
voice: Plain, warm and specific. Short sentences. No hype.
# banned: [revolutionary, game-changer]
