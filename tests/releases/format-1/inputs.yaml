topic: taxes
news: news.md
